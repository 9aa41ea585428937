---
- name: Prepare and acquire
  ansible.builtin.include_tasks: acquire.yml
  when: not _gb10_plan.settled

- name: Deploy what needs no build
  ansible.builtin.import_role:
    name: gb10.wheels.deploy
    rolespec_validate: false

- name: Deploy what was built
  ansible.builtin.include_tasks: finish.yml
  when: "'build' in _gb10_plan.actions"

- name: Publish
  ansible.builtin.import_role:
    name: gb10.wheels.publish
    rolespec_validate: false
