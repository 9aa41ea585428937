---
argument_specs:
  main:
    short_description: Install pip's cuDNN for builds
    description:
      - Its C(include) and C(lib), with the C(libcudnn.so) link, are in C(<gb10_root>/build/cudnn/<version>/nvidia/cudnn).
    options:
      gb10_cudnn_version:
        description: The version of `nvidia-cudnn-cu13`, for builds and environments.
        type: str
        default: 9.20.0.48
