---
- name: Pin each moving source to what it is now
  gb10.wheels.step:
    run: pin
  become: true
