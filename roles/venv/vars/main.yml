---
_venv_name: "{{ gb10_venv_name }}"
_venv_packages: "{{ lookup('gb10.wheels.setting', 'venv_packages') }}"
_venv_files: []
_venv_constraints: "{{ lookup('gb10.wheels.setting', 'constraints') }}"
