---
argument_specs:
  main:
    short_description: Fill the store with downloads and finished builds
    description:
      - Private to the collection. It can change in any release.
