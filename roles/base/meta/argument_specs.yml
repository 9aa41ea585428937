---
argument_specs:
  main:
    short_description: Give a box its folders, build account and uv
    description:
      - Private to the collection. It can change in any release.
