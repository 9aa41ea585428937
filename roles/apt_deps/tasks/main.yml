---
- name: Install the missing apt packages
  gb10.wheels.apt_packages:
    packages: "{{ _apt_deps_packages }}"
    skip: "{{ lookup('gb10.wheels.setting', 'apt_skip') }}"
    allow_upgrades: "{{ lookup('gb10.wheels.setting', 'apt_allow_upgrades') }}"
    lock_timeout: "{{ lookup('gb10.wheels.setting', 'apt_lock_timeout') }}"
    network: "{{ lookup('gb10.wheels.setting', 'network') }}"
  become: true
