---
- name: Add the recipe of paddle
  gb10.wheels.step:
    run: add_recipe
    name: paddle
    recipe: "{{ _paddle_recipe }}"
