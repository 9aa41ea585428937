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

    - name: Give the box settings that would break a build, and one that it must inherit
      become: true
      ansible.builtin.blockinfile:
        path: "{{ item.path }}"
        block: "{{ item.block }}"
        create: true
        mode: "0444"
      loop:
        # Ubuntu's sudo reads that file by itself.
        - {path: /etc/sudoers.d/environment, block: Defaults env_file=/etc/environment}
        - path: /etc/environment
          block: |
            CC=/bin/false
            LD_LIBRARY_PATH=/must-not-leak
            LOCAL_CUDA_PATH=/must-not-leak
            no_proxy=inherited.invalid
        - path: /etc/gitconfig
          block: |
            [url "/must-not-leak/"]
            insteadOf = /srv/standins/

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
          {{ lookup('ansible.builtin.file', 'vars/main.yml') }}
          gb10_tensorflow_llvm_sha256: [{{ llvm.stat.checksum }}]
        mode: "0644"
