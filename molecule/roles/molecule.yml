---
scenario:
  test_sequence: [destroy, create, check, converge, idempotence, verify, destroy]
