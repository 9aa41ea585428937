---
- name: Resolve each missing lock, once for the fleet
  gb10.wheels.step:
    run: lock
  become: true
  when: "'lock' in _gb10_plan.actions"

- name: Install, prove and switch
  gb10.wheels.step:
    run: deploy
  become: true
