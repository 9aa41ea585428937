---
# meta/argument_specs.yml describes each.
gb10_recipes:
  - paddle
  - tensorflow
  - jax
gb10_root: /opt/gb10
gb10_store: ""
gb10_python: ""
gb10_cuda_home: ""
gb10_cuda_archs: []
gb10_gpu: ""
gb10_require_gpu: true
gb10_builders: []
gb10_wait: true
gb10_poll_seconds: 30
gb10_relock: false
gb10_reinstall: false
gb10_release_hold: false
gb10_bytecode: true
gb10_max_jobs: 0
gb10_memory_reserve_gb: 8
gb10_disk_reserve_gb: 5
gb10_cache_gb: 50
gb10_smoke_env: {}
gb10_smoke_timeout: 0
gb10_index_url: ""
gb10_wheelhouse: ""
gb10_network_env: {}
gb10_nvidia_pins: []
gb10_event_log: ""
gb10_report_html: ""

# A recent sudo allows pipelining, which saves several round trips on each call.
ansible_pipelining: true
# Discovery costs calls, and can pick a Python that lacks apt's packages.
ansible_python_interpreter: /usr/bin/python3
