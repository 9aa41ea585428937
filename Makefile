# Every target installs what it needs. docs/contributing.md describes them.
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
# ansible-core imports DSA from cryptography, which says so at every start.
export PYTHONWARNINGS := ignore:DSA is deprecated
MAKEFLAGS += --no-print-directory

INTEGRATION := $(wildcard tests/integration/test_*.py) tests/integration/roles
BENCHMARKS := $(basename $(notdir $(wildcard benchmarks/[a-z]*.py)))

.PHONY: test setup images lint generated unit integration molecule hunt real catalogue demo demo-down faults bench $(INTEGRATION)

# Two jobs, the longest first. A test that needs an image waits for it.
test: setup
	$(MAKE) --jobs=2 --output-sync=target --old-file=setup molecule lint unit integration

setup:
	@tools/setup

images: setup
	tools/lab prepare warm arm64

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	PYTHONPATH=collections $(BIN)/lint-imports --no-cache
	$(BIN)/ansible-lint

generated: setup
	PYTHONPATH=collections $(BIN)/python -m tests.support.generated

unit: setup
	$(BIN)/pytest tests/unit

integration: $(INTEGRATION)

$(INTEGRATION): setup
	$(BIN)/pytest $@ --quiet --durations=3

hunt: setup
	HUNT_OWNERS=100 HUNT_SEED=$${HUNT_SEED:-$$(date +%s)} $(BIN)/pytest tests/integration/test_owners_moves.py

# Ansible cannot pass on sudo's prompt, so the images must exist first. As a prerequisite, they would put this last in `test`.
molecule: setup
	$(MAKE) --old-file=setup images
	$(BIN)/molecule test --all

demo: setup
	@tools/demo

demo-down: setup
	tools/lab down .lab/demo

faults:
	@tools/setup e2fsprogs qemu-system-$(if $(filter aarch64,$(shell uname -m)),arm,x86) qemu-utils
	tools/lab prepare warm vm
	$(BIN)/pytest tests/faults tests/integration/test_faults.py

real: images
	$(BIN)/pytest tests/real --durations=0

catalogue: images
	$(BIN)/pytest tests/catalogue --durations=0 -s

bench: setup
	set -e; for name in $(BENCHMARKS); do printf "\n==> $$name\n"; PYTHONPATH=molecule $(BIN)/python -m benchmarks.$$name; done
