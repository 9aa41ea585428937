"""The `gb10-wheels` command. Each module of `commands` adds its own subcommands through `register`."""

import argparse
import importlib
import pkgutil
import sys
from collections.abc import Sequence

from ansible_collections.gb10.wheels.plugins.module_utils.errors import Failure

from . import commands

UNUSABLE_INPUT = 2


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="gb10-wheels",
        description="GPU wheels for DGX Spark fleets.",
        epilog="Exit status: 0 good, 1 the check or run failed, 2 the input could not be used.",
    )
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(subparsers)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    try:
        return int(arguments.run(arguments))
    except Failure as failure:
        print(f"gb10-wheels: {failure}", file=sys.stderr)
        return UNUSABLE_INPUT
