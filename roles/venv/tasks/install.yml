---
- name: Make the build venv
  gb10.wheels.build_venv:
    name: "{{ _venv_name }}"
    packages: "{{ _venv_packages }}"
    files: "{{ _venv_files }}"
    constraints: "{{ _venv_constraints }}"
    python: "{{ lookup('gb10.wheels.setting', 'python') }}"
    root: "{{ lookup('gb10.wheels.setting', 'root') }}"
    network: "{{ lookup('gb10.wheels.setting', 'network') }}"
  become: true
