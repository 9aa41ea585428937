---
- name: Download, verify and store the wheels that need no build
  gb10.wheels.step:
    run: download
  become: true
