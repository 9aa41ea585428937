---
- name: Serve wheels and caches from the hub
  gb10.wheels.step:
    run: serve
  become: true
  when: inventory_hostname in _gb10_plan.hubs
