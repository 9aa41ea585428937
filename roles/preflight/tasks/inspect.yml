---
- name: Inspect
  gb10.wheels.step:
    run: inspect
    contact: "{{ _preflight_contact | default(true) }}"
  become: true
  register: _gb10_inspection
