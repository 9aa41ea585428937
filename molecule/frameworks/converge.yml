---
- name: Provision the box
  ansible.builtin.import_playbook: gb10.wheels.site
