---
- name: Read the inventory
  ansible.builtin.import_playbook: _inventory.yml

- name: Write a file to attach to a bug report
  hosts: "{{ lookup('gb10.wheels.boxes') }}"
  gather_facts: false
  tasks:
    - name: Make the bundle
      ansible.builtin.import_role:
        name: gb10.wheels.lifecycle
        tasks_from: bundle
