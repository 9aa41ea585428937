---
- name: Check what the roles left
  hosts: sparks
  gather_facts: false
  vars:
    cudnn: /opt/my wheels/build/cudnn/9.20.0.48/nvidia/cudnn
  tasks:
    - name: The venv has its package
      ansible.builtin.command:
        argv: [/opt/my wheels/build/work/mine/venv/bin/python, -c, "import six; print(six.__version__)"]
      register: six
      changed_when: false
      failed_when: six.stdout != '1.17.0'

    - name: Write a program that links to cuDNN by its plain name
      ansible.builtin.copy:
        dest: /tmp/version.c
        mode: "0644"
        content: |
          #include <stdio.h>
          #include <cudnn_version.h>
          size_t cudnnGetVersion(void);
          int main(void) { printf("%d %zu", CUDNN_VERSION, cudnnGetVersion()); }

    - name: Build it, and give it a run path with patchelf
      ansible.builtin.command:
        argv: "{{ item }}"
      loop:
        - [gcc, /tmp/version.c, "-I{{ cudnn }}/include", "-L{{ cudnn }}/lib", -lcudnn, -o, /tmp/version]
        - [patchelf, --set-rpath, "{{ cudnn }}/lib", /tmp/version]
        - [xxd, -l, "4", /tmp/version]
      changed_when: true

    - name: Header and library are the pinned version
      ansible.builtin.command: /tmp/version
      register: version
      changed_when: false
      failed_when: version.stdout != '92000 92000'
