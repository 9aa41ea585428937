---
- name: Resolve each missing lock, once for the fleet
  gb10.wheels.step:
    run: lock
  become: true
  when: "'lock' in _gb10_plan.actions"

- name: Stock the hub
  ansible.builtin.import_role:
    name: gb10.wheels.hub
    rolespec_validate: false

- name: Install, prove and switch
  gb10.wheels.step:
    run: deploy
  become: true
