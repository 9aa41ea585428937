---
# meta/argument_specs.yml describes each.
gb10_venv_name: scratch
gb10_venv_packages: []
