---
- name: Provision jax
  ansible.builtin.include_role:
    name: gb10.wheels.provision
  vars:
    _gb10_only: [jax]
