---
sparks:
  hosts:
    spark-[01:16].local:
  vars:
    ansible_user: owner
    gb10_recipes: [paddle, jax]
    # The other boxes serve models, and have no memory to spare for a compiler.
    gb10_builders: [spark-01.local, spark-02.local]
    # One box downloads for all, and serves them over the 200G link.
    gb10_hub: spark-01.local
    gb10_hub_address: 192.168.100.10
