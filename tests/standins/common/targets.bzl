"""Compiles GPU code and packs wheels, with the settings that the command line gave."""

load("@local_config_cuda//:settings.bzl", "SETTINGS")
load(":rules.bzl", "Setting")

def _cuda_library(ctx):
    if ctx.attr._compiler[Setting].value != "nvcc":
        fail("clang: error: unsupported CUDA gpu architecture: sm_121")
    library = ctx.actions.declare_file(ctx.label.name + ".so")
    ctx.actions.run(
        executable = SETTINGS["nvcc"],
        arguments = SETTINGS["gencodes"] + ["-shared", "-Xcompiler=-fPIC", "-o", library.path, ctx.file._kernel.path] +
                    ["--pre-include=" + header.path for header in ctx.files.headers],
        inputs = [ctx.file._kernel] + ctx.files.headers,
        outputs = [library],
        use_default_shell_env = True,
    )
    return DefaultInfo(files = depset([library]))

cuda_library = rule(_cuda_library, attrs = {
    "headers": attr.label_list(allow_files = True),
    "_kernel": attr.label(default = ":kernel.cu", allow_single_file = True),
    "_compiler": attr.label(default = "@local_config_cuda//:cuda_compiler"),
})

def _wheel(ctx):
    if ctx.attr._linked[Setting].value == "true":
        fail("This wheel shouldn't be built with CUDA dependencies.")
    wheel = ctx.actions.declare_file(ctx.attr.file.format(**SETTINGS))
    members = [name + "=" + target.files.to_list()[0].path for target, name in ctx.attr.members.items()]
    ctx.actions.run(
        executable = "python3",
        arguments = [ctx.file._packer.path, wheel.path] + members + ctx.attr.metadata,
        inputs = [ctx.file._packer] + ctx.files.members,
        outputs = [wheel],
        use_default_shell_env = True,
    )
    return DefaultInfo(files = depset([wheel]))

wheel = rule(_wheel, attrs = {
    "file": attr.string(),
    "members": attr.label_keyed_string_dict(allow_files = True),
    "metadata": attr.string_list(),
    "_packer": attr.label(default = ":pack_wheel.py", allow_single_file = True),
    "_linked": attr.label(default = "@local_config_cuda//cuda:include_cuda_libs"),
})
