# Every target installs what it needs. docs/contributing.md describes them.
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
# ansible-core imports DSA from cryptography, which says so at every start.
export PYTHONWARNINGS := ignore:DSA is deprecated
MAKEFLAGS += --no-print-directory

BENCHMARKS := $(basename $(notdir $(wildcard benchmarks/[a-z]*.py)))

.PHONY: test setup images lint unit integration molecule checks demo demo-down faults bench

# molecule has one core, and the other checks another. A test that needs an image waits for it.
test: setup
	$(MAKE) --jobs=2 --output-sync=target molecule checks

checks:
	$(MAKE) lint
	$(MAKE) unit
	$(MAKE) integration

setup:
	@tools/setup

images: setup
	tools/lab prepare warm arm64

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/ansible-lint

unit: setup
	$(BIN)/pytest tests/unit

integration: setup
	$(BIN)/pytest tests/integration --durations=10

# Ansible cannot pass on sudo's prompt, so the images must exist first.
molecule: images
	$(BIN)/molecule test --all

demo: setup
	@tools/demo

demo-down: setup
	tools/lab down .lab/demo

faults:
	@tools/setup e2fsprogs qemu-system-$(if $(filter aarch64,$(shell uname -m)),arm,x86) qemu-utils
	tools/lab prepare warm vm
	$(BIN)/pytest tests/faults tests/integration/test_faults.py

bench: setup
	set -e; for name in $(BENCHMARKS); do PYTHONPATH=molecule $(BIN)/python -m benchmarks.$$name; done
