---
- name: Inspect
  ansible.builtin.import_role:
    name: gb10.wheels.preflight
    tasks_from: inspect

- name: Publish the platform to the variables that are searched for secrets
  ansible.builtin.set_fact:
    gb10_platform: "{{ _gb10_inspection.platform | default({}) }}"

- name: Test the environments and read the logs
  gb10.wheels.step:
    run: gather_evidence
  become: true

# No verdict follows: the bundle of a broken box is a bundle well made.
- name: Write the bundle  # noqa: run-once[task]
  gb10.wheels.step:
    run: write_bundle
  run_once: true
