"""From a command line to a call of the Python API, and from its report to the output and the exit status."""

import argparse
import getpass
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jmespath
import yaml
from ansible_collections.gb10.wheels.plugins.module_utils.errors import Failure
from ansible_collections.gb10.wheels.plugins.plugin_utils.settings import READERS

from ..inputs import Inventory
from ..results import Report, Stopped, bad_query
from .display import showing

FAILED, INTERRUPTED = 1, 130
ASSIGNMENT = re.compile(r"""\s*([\w-]+)=(?:"([^"]*)"|'([^']*)'|(.*?))(?=\s+[A-Za-z_][\w-]*=(?!=)|\s*\Z)""", re.DOTALL)


def run_call(call: Callable[..., Report], arguments: argparse.Namespace, bad_report_status: int = FAILED) -> int:
    variables = [parse_variables(given) for given in arguments.extra_vars]
    if arguments.html:
        variables.append({"gb10_report_html": READERS["report_html"](arguments.html, "--html")})
    if arguments.query is not None:
        _check_query(arguments.query)
    as_json = arguments.json or arguments.query is not None
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) == signal.SIG_DFL:
            signal.signal(ending, signal.default_int_handler)
    try:
        inventory = _inventory(arguments.inventory) if arguments.inventory else _this_box(arguments.local)
        asking = arguments.ask_become_pass or (not arguments.inventory and _sudo_wants_a_password())
        options = {"limit": arguments.limit, "sudo_password": _password() if asking else None}
        with showing(sys.stderr if as_json else sys.stdout) as show:
            report = call(inventory, variables=variables, timeout=arguments.timeout, on_event=show, **options)
    except KeyboardInterrupt:
        print(f"\ngb10-wheels: {Stopped(timed_out=False)}", file=sys.stderr)
        return INTERRUPTED
    if as_json:
        print(json.dumps(report.query(arguments.query or "@"), indent=2))
    return 0 if report.ok else bad_report_status


def parse_variables(given: str) -> dict[str, Any] | str:
    """Ansible's forms of -e, but a value may hold spaces, as in `gb10_recipes=[paddle, jax]`."""
    if given.startswith("@"):
        return given[1:]
    if given.lstrip().startswith("{"):
        try:
            return dict(yaml.safe_load(given))
        except (yaml.YAMLError, ValueError) as error:
            raise Failure(f"An -e is neither JSON nor YAML: {getattr(error, 'problem', 'no mapping')}.") from error
    if not ASSIGNMENT.match(given):
        raise Failure("An -e does not start with NAME=.", "Write NAME=VALUE, or @FILE for a file of variables.")
    return {name: "".join(forms) for name, *forms in ASSIGNMENT.findall(given)}


def _check_query(query: str) -> None:
    """Before the run, which can take hours."""
    try:
        jmespath.compile(query)
    except jmespath.exceptions.JMESPathError as error:
        raise bad_query(error) from error


def _inventory(given: list[str]) -> Inventory:
    return given[0] if len(given) == 1 else [Path(name) for name in given]


def _this_box(agreed: bool) -> Inventory:
    if not agreed and sys.stdin.isatty():
        print(
            f"No inventory was given. Use this box, {socket.gethostname()}? [y/N] ", end="", file=sys.stderr, flush=True
        )
        agreed = sys.stdin.readline().strip().lower() in ("y", "yes")
    if not agreed:
        raise Failure("No inventory was given.", "Give one with -i, or --local for the box that you are on.")
    return ["localhost"]


def _sudo_wants_a_password() -> bool:
    if not (os.geteuid() and sys.stdin.isatty() and shutil.which("sudo")):
        return False
    # A password that sudo remembers for this terminal is of no use in Ansible's.
    return (
        subprocess.run(["sudo", "--non-interactive", "--reset-timestamp", "true"], capture_output=True).returncode != 0
    )


def _password() -> str:
    return getpass.getpass("sudo password: ") if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")
