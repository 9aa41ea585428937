load("//standin:targets.bzl", "wheel")

wheel(
    name = "jax_wheel",
    file = "dist/jax-{version}-py3-none-any.whl",
    members = {"//standin:package.py": "jax/__init__.py"},
    metadata = ["Requires-Dist: jaxlib>=0.11.1,<=0.11.1"],
)
