---
- name: Upload the wheels that were built and proven
  gb10.wheels.step:
    run: publish
  when: _gb10_plan.publishing
