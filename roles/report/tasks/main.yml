---
- name: Report  # noqa: run-once[task]
  gb10.wheels.step:
    run: report
    operation: "{{ _report_operation }}"
  run_once: true

- name: Fail unless every recipe ended well
  gb10.wheels.step:
    run: verdict
