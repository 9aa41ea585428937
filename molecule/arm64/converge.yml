---
- name: Set the lab's variables
  hosts: sparks
  gather_facts: false
  tasks:
    - name: Load them
      ansible.builtin.include_vars: "{{ item }}"
      loop: [vars/main.yml, ../../examples/cuda_hello/recipe.yml]

    - name: Choose the recipes
      ansible.builtin.set_fact:
        gb10_recipes: [jax, cuda_hello]
        gb10_cuda_hello_source: "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}/examples/cuda_hello"

- name: Provision
  ansible.builtin.import_playbook: ../../site.yml
