---
_apt_deps_packages: "{{ lookup('gb10.wheels.setting', 'base_apt') }}"
