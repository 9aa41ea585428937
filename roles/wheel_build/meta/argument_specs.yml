---
argument_specs:
  main:
    short_description: Fetch, patch and start a box's builds
    description:
      - Private to the collection. It can change in any release.
