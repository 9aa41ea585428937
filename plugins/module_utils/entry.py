"""What the modules share: common options, and one way to answer."""

import os
from collections.abc import Callable
from typing import Any

from .errors import Failure
from .files import Json
from .network import Network, redact
from .processes import failure_of

ROOT_OPTION: Json = {"root": {"type": "str", "default": "/opt/gb10"}}
NETWORK_OPTION: Json = {
    "network": {
        "type": "dict",
        "apply_defaults": True,
        "options": {
            "index_url": {"type": "str", "default": ""},
            "wheelhouse": {"type": "str", "default": ""},
            "env": {"type": "dict", "default": {}},
            "secrets": {"type": "dict", "default": {}, "no_log": True},
        },
    }
}


def network_of(params: Json) -> Network:
    return Network(**params["network"])


def answer(module: Any, work: Callable[[Json, bool], Json]) -> None:
    """End an AnsibleModule with the result of `work(params, check_mode)`, or with its failure."""
    # Every user of the box must be able to read what we install, whatever root's umask is.
    os.umask(0o022)
    # AnsibleModule looks up the owner of a returned `path`, and first expands any ~ and $NAME in it.
    module.add_path_info = lambda result: result
    try:
        module.exit_json(**work(module.params, module.check_mode))
    except (Failure, OSError) as error:
        failure = error if isinstance(error, Failure) else failure_of(error)
        module.fail_json(msg=redact(str(failure)), failure={k: redact(v) for k, v in failure.to_dict().items()})
