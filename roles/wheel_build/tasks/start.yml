---
- name: Stage the build
  gb10.wheels.step:
    run: stage_build
    turn: "{{ _wheel_build_turn }}"
  become: true
  register: _wheel_build

- name: Prepare the workspace and start the job
  when: _wheel_build.request is defined
  become: true
  # The step that waits for the job finds out, and tells the boxes that depend on this one.
  ignore_unreachable: true
  block:
    - name: Install the build's apt packages
      ansible.builtin.include_role:
        name: gb10.wheels.apt_deps
        rolespec_validate: false
      vars:
        _apt_deps_packages: "{{ _wheel_build.apt }}"
      when: _wheel_build.apt | length > 0

    - name: Fetch and patch the source
      gb10.wheels.build_source:
        request: "{{ _wheel_build.request }}"
        root: "{{ lookup('gb10.wheels.setting', 'root') }}"
        network: "{{ lookup('gb10.wheels.setting', 'network') }}"

    - name: Make the build venv
      ansible.builtin.include_role:
        name: gb10.wheels.venv
        tasks_from: install
      vars:
        _venv_name: "{{ _wheel_build.request.recipe }}"
        _venv_packages: "{{ _wheel_build.request.build.pip }}"
        _venv_files: "{{ _wheel_build.request.build.pip_files }}"
        _venv_constraints: "{{ _wheel_build.constraints }}"

    - name: Install cuDNN
      ansible.builtin.include_role:
        name: gb10.wheels.cudnn
        tasks_from: install
      when: _wheel_build.request.build.cudnn

    - name: Run the recipe's checks, and start the job
      gb10.wheels.build_job:
        recipe: "{{ _wheel_build.request.recipe }}"
        state: started
        credentials: "{{ lookup('gb10.wheels.setting', 'build_credentials') }}"
        request: "{{ _wheel_build.request }}"
        root: "{{ lookup('gb10.wheels.setting', 'root') }}"
        network: "{{ lookup('gb10.wheels.setting', 'network') }}"
  rescue:
    - name: Fail this recipe alone
      gb10.wheels.step:
        run: record_failure
        turn: "{{ _wheel_build_turn }}"
        result: "{{ ansible_failed_result }}"
