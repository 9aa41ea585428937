---
- name: Wait for the builds
  ansible.builtin.import_role:
    name: gb10.wheels.store
    tasks_from: collect

- name: Choose who locks the new wheels
  ansible.builtin.import_role:
    name: gb10.wheels.preflight
    tasks_from: replan

- name: Deploy
  ansible.builtin.import_role:
    name: gb10.wheels.deploy
    rolespec_validate: false
