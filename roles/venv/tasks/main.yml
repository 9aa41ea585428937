---
- name: Install what a build needs from apt
  ansible.builtin.import_role:
    name: gb10.wheels.apt_deps
  vars:
    _apt_deps_packages: "{{ lookup('gb10.wheels.setting', 'builder_apt') }}"

- name: Prepare the box
  ansible.builtin.import_role:
    name: gb10.wheels.base

- name: Make the venv
  ansible.builtin.import_tasks: install.yml
