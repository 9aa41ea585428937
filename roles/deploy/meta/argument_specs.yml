---
argument_specs:
  main:
    short_description: Lock, install and prove the environments
    description:
      - Private to the collection. It can change in any release.
