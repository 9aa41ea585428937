---
# meta/argument_specs.yml describes each.
gb10_cudnn_version: 9.20.0.48
