---
argument_specs:
  main:
    short_description: Make a build venv
    description:
      - The venv is C(<gb10_root>/build/work/<gb10_venv_name>/venv), and belongs to the build account. patchelf
        and a compiler are installed with it.
    options:
      gb10_venv_name:
        description: Names the venv when the role is used alone. Each recipe has its own.
        type: str
        default: scratch
      gb10_venv_packages:
        description: The packages of that venv.
        type: list
        elements: str
        default: []
