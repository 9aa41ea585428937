"""Pointing a job's Bazel and ccache at the hub, or at the owner's own service.

No credential is among Bazel's options, which `--announce_rc` prints and `ps` shows. Bazel asks a helper for them.
"""

import json
import shlex
from urllib.parse import urlsplit

from ..box import hardware
from ..files import Json, remove, write_text
from ..hub.client import BUILDER, Hub
from ..layout import Workspace
from ..network import basic_authorization

HELPER = '#!/bin/sh\ncat > /dev/null\nexec cat "$(dirname "$0")/headers.json"\n'


def configure(workspace: Workspace, remote: Json) -> tuple[dict[str, str], str]:
    """Write the workspace's `.bazelrc`. Return ccache's variables, which are secret, and why the hub is left out."""
    forget(workspace)
    services = {name: remote[name] for name in ("cache", "executor") if remote[name]}
    headers, variables = remote["headers"], {}
    hub = Hub(remote["hub_url"], remote["hub_password"], BUILDER)
    trouble = hub.trouble() if hub.url else ""
    if hub.url and not trouble:
        variables["CCACHE_REMOTE_STORAGE"] = hub.url.replace("://", f"://{BUILDER}:{hub.password}@") + "cache/ccache"
        if not services:
            # Bazel's keys do not cover the system's compiler and libraries.
            services["cache"] = f"{hub.url}cache/bazel/{{machine}}-{{distribution}}".format(**hardware.system())
            headers = {"Authorization": basic_authorization(BUILDER, hub.password)}
    if services:
        _write_bazelrc(workspace, services, headers, remote["options"])
    return variables, trouble


def _write_bazelrc(workspace: Workspace, services: Json, headers: Json, more: list[str]) -> None:
    options = [f"--remote_{name}={url}" for name, url in services.items()]
    # Recipes take files from the output tree, and a cache may drop an entry during a build of hours.
    options.append("--remote_download_outputs=all")
    if headers:
        folder = workspace.job / "remote"
        answer = {"headers": {name: [value] for name, value in headers.items()}}
        write_text(folder / "headers.json", json.dumps(answer), 0o600)
        write_text(folder / "credential-helper", HELPER, 0o700)
        hosts = sorted({str(urlsplit(url).hostname) for url in services.values()})
        options += [f"--credential_helper={host}={folder / 'credential-helper'}" for host in hosts]
    write_text(workspace.home / ".bazelrc", "".join(f"build {shlex.quote(word)}\n" for word in (*options, *more)))


def forget(workspace: Workspace) -> None:
    remove(workspace.home / ".bazelrc")
    remove(workspace.job / "remote")
