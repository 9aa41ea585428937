---
- name: Survey the boxes
  ansible.builtin.import_tasks: survey.yml

- name: Report
  ansible.builtin.import_role:
    name: gb10.wheels.report
  vars:
    _report_operation: plan
