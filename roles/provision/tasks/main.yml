---
- name: Inspect and plan
  ansible.builtin.import_role:
    name: gb10.wheels.preflight
    tasks_from: survey
    rolespec_validate: false

- name: Carry out the plan
  ansible.builtin.include_tasks: apply.yml
  when: not ansible_check_mode

- name: Report
  ansible.builtin.import_role:
    name: gb10.wheels.report
    rolespec_validate: false
  vars:
    _report_operation: "{{ 'plan' if ansible_check_mode else 'provision' }}"
