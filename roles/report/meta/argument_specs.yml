---
argument_specs:
  main:
    short_description: Print the closing table, and fail each box that did not end well
    description:
      - Private to the collection. It can change in any release.
