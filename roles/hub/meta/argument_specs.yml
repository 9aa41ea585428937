---
argument_specs:
  main:
    short_description: Serve wheels and build caches from one box to the others
    description:
      - Private to the collection. It can change in any release; its variables are public.
    options:
      gb10_hub:
        description: The box that serves wheels and build caches to the others. By default none does.
        type: str
        default: ""
      gb10_hub_address:
        description: The IPv4 address or host name that the hub listens on and the other boxes reach it at.
        type: str
        default: ""
      gb10_hub_port:
        description: The hub's port, 1024 or above.
        type: int
        default: 8610
      gb10_bazel_remote_cache:
        description: Your own Bazel cache, as a `grpc`, `grpcs`, `http` or `https` address. It replaces the hub's.
        type: str
        default: ""
      gb10_bazel_remote_executor:
        description: Your own remote execution service for Bazel, as a `grpc` or `grpcs` address.
        type: str
        default: ""
      gb10_bazel_remote_headers:
        description: Headers for those two, such as `Authorization`. They are kept out of logs and manifests.
        type: dict
        default: {}
      gb10_bazel_remote_options:
        description: More options of Bazel for those two, such as `--remote_instance_name=main`. They do not
          change an artifact's id.
        type: list
        elements: str
        default: []
