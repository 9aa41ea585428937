---
- name: Start the scenario's boxes
  hosts: localhost
  gather_facts: false
  vars_files: [vars/lab.yml]
  tasks:
    - name: Bring the lab up
      ansible.builtin.command:
        argv: ["{{ lab_command }}", up, "{{ lab_folder }}", "{{ lab_boxes }}"]
        creates: "{{ lab_folder }}/inventory.yml"
