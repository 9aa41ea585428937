---
- name: Inspect
  gb10.wheels.step:
    run: inspect
  become: true
  register: _gb10_inspection
