---
# The three recipes' own commands, on the stand-ins of tests/standins. No framework is compiled.
scenario:
  test_sequence: [destroy, create, prepare, converge, idempotence, verify, destroy]
