---
lab_project: "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}"
lab_command: "{{ lab_project }}/tools/lab"
lab_boxes: "{{ lookup('ansible.builtin.env', 'MOLECULE_SCENARIO_DIRECTORY') }}/boxes.yml"
# Holds the inventory and the SSH key, and is deleted with the boxes.
lab_folder: "{{ lab_project }}/.lab/{{ lookup('ansible.builtin.env', 'MOLECULE_SCENARIO_NAME') }}"
