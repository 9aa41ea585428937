---
- name: Put the stand-ins where the settings expect them
  hosts: sparks
  gather_facts: false
  tasks:
    - name: Make repositories of the stand-ins
      become: true
      ansible.builtin.command:
        argv: [python3, /mnt/standins/publish.py, /srv/standins]
        creates: /srv/standins

    - name: Hash the stand-in for LLVM's archive
      ansible.builtin.stat:
        path: /srv/standins/llvm.tar.gz
        checksum_algorithm: sha256
      register: llvm

    - name: Make the inventory's folder of variables
      delegate_to: localhost
      ansible.builtin.file:
        path: "{{ inventory_dir }}/group_vars"
        state: directory
        mode: "0755"

    - name: Add the settings to the inventory
      delegate_to: localhost
      ansible.builtin.copy:
        dest: "{{ inventory_dir }}/group_vars/sparks.yml"
        content: |
          {{ lookup('ansible.builtin.file', 'settings.yml') }}
          gb10_tensorflow_llvm_sha256: [{{ llvm.stat.checksum }}]
        mode: "0644"
