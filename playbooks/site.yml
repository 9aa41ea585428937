---
- name: Read the inventory
  ansible.builtin.import_playbook: _inventory.yml

- name: Leave every box computing on its GPU
  hosts: "{{ lookup('gb10.wheels.boxes') }}"
  gather_facts: false
  roles:
    - gb10.wheels.provision
