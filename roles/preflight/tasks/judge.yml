---
- name: Look at the box
  ansible.builtin.import_tasks: inspect.yml

- name: Publish the platform to the recipes
  ansible.builtin.set_fact:
    gb10_platform: "{{ _gb10_inspection.platform | default({}) }}"

- name: Read the bundled recipes
  ansible.builtin.include_role:
    name: gb10.wheels.{{ _preflight_recipe }}
    tasks_from: recipe
    # The step that adds a recipe checks it, and a fault then fails that recipe alone.
    rolespec_validate: false
  loop: "{{ _gb10_inspection.bundled | default([]) }}"
  loop_control:
    loop_var: _preflight_recipe

- name: Judge the box and its recipes
  gb10.wheels.step:
    run: judge
