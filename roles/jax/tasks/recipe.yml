---
- name: Add the recipe of jax
  gb10.wheels.step:
    run: add_recipe
    name: jax
    recipe: "{{ _jax_recipe }}"
