---
- name: Plan again with what the store has learnt  # noqa: run-once[task]
  gb10.wheels.step:
    run: plan
  run_once: true
  register: _gb10_plan
