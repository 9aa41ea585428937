---
argument_specs:
  main:
    short_description: Fill the store for boxes that reach no index
    description:
      - Private to the collection. It can change in any release; its variables are public.
    options:
      gb10_offline:
        description: The box asks no index and no apt source. All comes from the hub, or from a store that the
          `fill` playbook has filled.
        type: bool
        default: false
      gb10_fill_platform:
        description: For the `fill` playbook, how the box differs from a Spark, in `gpu`, `machine`, `python`,
          `cuda`, `toolkit`, `glibc` and `distribution`.
        type: dict
        default: {}
