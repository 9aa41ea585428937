---
- name: Inspect
  ansible.builtin.import_role:
    name: gb10.wheels.preflight
    tasks_from: inspect

- name: Run {{ _lifecycle_operation }}
  gb10.wheels.step:
    run: "{{ _lifecycle_operation }}"
  become: true

- name: Report
  ansible.builtin.import_role:
    name: gb10.wheels.report
    rolespec_validate: false
  vars:
    _report_operation: "{{ _lifecycle_operation }}"
