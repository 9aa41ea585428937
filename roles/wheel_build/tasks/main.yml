---
# Boxes take turns by number and not by recipe, so that different recipes are fetched at the same time.
- name: Start the builds that were given to this box
  ansible.builtin.include_tasks: start.yml
  loop: "{{ _gb10_plan.builds[inventory_hostname] | default([]) }}"
  loop_control:
    loop_var: _wheel_build_turn
