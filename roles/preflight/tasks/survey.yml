---
- name: Judge the box
  ansible.builtin.import_tasks: judge.yml

- name: Plan  # noqa: run-once[task]
  gb10.wheels.step:
    run: plan
    first: true
  run_once: true
  register: _gb10_plan
