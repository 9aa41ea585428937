---
- name: Wait for the builds, then verify and store their wheels
  gb10.wheels.step:
    run: await_builds
  become: true
