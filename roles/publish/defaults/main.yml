---
# meta/argument_specs.yml describes each.
gb10_publish_url: ""
gb10_publish_username: ""
gb10_publish_password: ""
gb10_publish_index_url: ""
gb10_publish_unproven: false
