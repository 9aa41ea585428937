---
argument_specs:
  main:
    short_description: Run the whole flow, from inspect to report
    description:
      - Private to the collection. It can change in any release.
