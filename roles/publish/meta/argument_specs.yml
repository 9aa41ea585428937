---
argument_specs:
  main:
    short_description: Upload built wheels to your own index
    description:
      - Private to the collection. It can change in any release; its variables are public.
    options:
      gb10_publish_url:
        description: The upload address of your index. The controller sends it each wheel that was built and proven.
        type: str
        default: ""
      gb10_publish_username:
        description: The user for uploads. With a password alone it is `__token__`.
        type: str
        default: ""
      gb10_publish_password:
        description: The password or token for uploads. It never leaves the controller for a box.
        type: str
        default: ""
      gb10_publish_index_url:
        description: The simple index of the same server. With it, a wheel that is there already is not sent again.
        type: str
        default: ""
      gb10_publish_unproven:
        description: Also upload wheels that passed verification and import, but have not run on a GPU.
        type: bool
        default: false
