---
- name: Give the box what every box needs
  # The next step that calls the box finds out, and reports it.
  ignore_unreachable: true
  block:
    - name: Install apt packages
      ansible.builtin.include_role:
        name: gb10.wheels.apt_deps
        rolespec_validate: false

    - name: Bring uv from the hub or the store
      gb10.wheels.step:
        run: supply_uv
      become: true
      register: _provision_uv

    - name: Make the folders and the build account, and install uv
      ansible.builtin.include_role:
        name: gb10.wheels.base
        rolespec_validate: false
      when: _provision_uv.go_on | default(false)
  rescue:
    - name: Leave this box out
      gb10.wheels.step:
        run: record_failure
        result: "{{ ansible_failed_result }}"
