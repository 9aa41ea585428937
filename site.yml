---
- name: Provision the boxes
  ansible.builtin.import_playbook: gb10.wheels.site
