---
- name: Destroy the scenario's boxes
  hosts: localhost
  gather_facts: false
  vars_files: [vars/lab.yml]
  tasks:
    - name: Take the lab down
      ansible.builtin.command:
        argv: ["{{ lab_command }}", down, "{{ lab_folder }}"]
        removes: "{{ lab_folder }}"
