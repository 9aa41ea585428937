---
- name: Use the public roles alone, as in a user's own playbook
  hosts: sparks
  gather_facts: false
  vars:
    gb10_root: /opt/my wheels
    gb10_apt_packages: [xxd]
    gb10_venv_name: mine
    gb10_venv_packages: [six==1.17.0]
  roles:
    - gb10.wheels.apt_deps
    - gb10.wheels.venv
    - gb10.wheels.cudnn
