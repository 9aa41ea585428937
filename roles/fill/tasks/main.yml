---
- name: Read the recipes for boxes that are not contacted
  ansible.builtin.import_role:
    name: gb10.wheels.preflight
    tasks_from: judge
    rolespec_validate: false
  vars:
    _preflight_contact: false

- name: Download, verify and lock on the controller
  gb10.wheels.step:
    run: fill
  # The first box of a platform does the work, and the others find it done.
  throttle: 1

- name: Fail unless the store has all that every recipe needs
  gb10.wheels.step:
    run: verdict
