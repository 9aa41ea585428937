---
- name: Prepare the hub
  ansible.builtin.include_tasks: prepare.yml
  when: inventory_hostname in _gb10_plan.unprepared and inventory_hostname in _gb10_plan.hubs

- name: Start the hub
  ansible.builtin.import_role:
    name: gb10.wheels.hub
    rolespec_validate: false

- name: Prepare the box
  ansible.builtin.include_tasks: prepare.yml
  when: inventory_hostname in _gb10_plan.unprepared and inventory_hostname not in _gb10_plan.hubs

- name: Download
  ansible.builtin.import_role:
    name: gb10.wheels.store
    rolespec_validate: false

- name: Choose between the official wheel and a build
  ansible.builtin.import_role:
    name: gb10.wheels.preflight
    tasks_from: replan

- name: Pin the sources
  ansible.builtin.import_role:
    name: gb10.wheels.store
    tasks_from: pin

- name: Give each build to a box
  ansible.builtin.import_role:
    name: gb10.wheels.preflight
    tasks_from: replan

- name: Start the builds
  ansible.builtin.import_role:
    name: gb10.wheels.wheel_build
    rolespec_validate: false
