---
- name: Add the recipe of tensorflow
  gb10.wheels.step:
    run: add_recipe
    name: tensorflow
    recipe: "{{ _tensorflow_recipe }}"
