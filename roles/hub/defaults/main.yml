---
# meta/argument_specs.yml describes each.
gb10_hub: ""
gb10_hub_address: ""
gb10_hub_port: 8610
gb10_bazel_remote_cache: ""
gb10_bazel_remote_executor: ""
gb10_bazel_remote_headers: {}
gb10_bazel_remote_options: []
