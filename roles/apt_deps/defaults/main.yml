---
# meta/argument_specs.yml describes each.
gb10_apt_packages: []
gb10_apt_skip: []
gb10_apt_allow_upgrades: false
gb10_apt_lock_timeout: 900
