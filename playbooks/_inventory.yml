---
# A play's `hosts` can see the inventory's gb10_hosts only after another play has run. This one touches no host.
- name: Read the inventory
  hosts: all
  gather_facts: false
