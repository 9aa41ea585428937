---
sparks:
  hosts:
    spark-[01:16].local:
  vars:
    ansible_user: owner
    gb10_recipes: [paddle, jax]
    # The other boxes serve models, and have no memory to spare for a compiler.
    gb10_builders: [spark-01.local, spark-02.local]
