---
# meta/argument_specs.yml describes each.
gb10_clean:
  - workspaces
  - caches
  - generations
gb10_bundle: ""

# A recent sudo allows pipelining, which saves several round trips on each call.
ansible_pipelining: true
# Discovery costs calls, and can pick a Python that lacks apt's packages.
ansible_python_interpreter: /usr/bin/python3
