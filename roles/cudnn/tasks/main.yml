---
- name: Install what every box needs from apt
  ansible.builtin.import_role:
    name: gb10.wheels.apt_deps

- name: Prepare the box
  ansible.builtin.import_role:
    name: gb10.wheels.base

- name: Install cuDNN
  ansible.builtin.import_tasks: install.yml
