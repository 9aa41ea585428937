---
# meta/argument_specs.yml describes each.
gb10_offline: false
gb10_fill_platform: {}
