---
- name: Install pip's cuDNN, with its libcudnn.so link
  gb10.wheels.build_cudnn:
    version: "{{ lookup('gb10.wheels.setting', 'cudnn_version') }}"
    root: "{{ lookup('gb10.wheels.setting', 'root') }}"
    network: "{{ lookup('gb10.wheels.setting', 'network') }}"
  become: true
