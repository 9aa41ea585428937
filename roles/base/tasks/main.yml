---
- name: Make the folders and the build account, and install uv
  gb10.wheels.box_base:
    root: "{{ lookup('gb10.wheels.setting', 'root') }}"
    network: "{{ lookup('gb10.wheels.setting', 'network') }}"
  become: true
