---
argument_specs:
  main:
    short_description: Look after provisioned boxes
    description:
      - Private to the collection. It can change in any release.
    options:
      gb10_clean:
        description: What the clean playbook removes. `everything` uninstalls gb10.wheels.
        type: list
        elements: str
        default:
          - workspaces
          - caches
          - generations
      gb10_bundle:
        description: The file on the controller that the bundle playbook writes. By default `gb10-bundle.json`.
        type: str
        default: ""
