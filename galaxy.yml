---
namespace: gb10
name: wheels
version: 0.1.0
readme: README.md
authors:
  - The gb10.wheels maintainers
description: Build, verify and deploy GPU wheels of PaddlePaddle, TensorFlow and JAX on DGX Spark fleets
license:
  - Apache-2.0
tags: [linux, tools, cuda, nvidia, python]
dependencies: {}
build_ignore:
  - .*
  - Makefile
  - ansible.cfg
  - benchmarks
  - collections
  - dist
  - molecule
  - pyproject.toml
  - src
  - tests
  - tools
