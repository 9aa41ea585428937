DOCUMENTATION = r"""
module: hub_serve
short_description: Serve wheels and build caches to the other boxes
description:
  - Runs an nginx of our own, which shares no file, port or account with any other on the box.
  - This module is private to the collection's roles, and can change in any release.
extends_documentation_fragment:
  - gb10.wheels.attributes
  - gb10.wheels.box
  - gb10.wheels.box.network
options:
  address:
    description: The address to listen on.
    type: str
    required: true
  port:
    description: The port.
    type: int
    required: true
  passwords:
    description: Those of C(reader) and C(builder).
    type: dict
    required: true
  indexes:
    description: Each index's C(name), C(platform), C(wheels) and C(dependencies).
    type: list
    elements: dict
    default: []
  offline:
    description: Whether to download nothing.
    type: bool
    default: false
  cache_gb:
    description: The size in GiB to trim the build caches to. V(0) leaves them as they are.
    type: float
    default: 0
"""

EXAMPLES = r"""
- name: Serve the fleet
  gb10.wheels.hub_serve:
    address: 192.168.100.10
    port: 8610
    passwords: "{{ generated }}"
"""

RETURN = r"""
lacking:
  description: Hashes of files to send, before their indexes can be published.
  type: list
  returned: success
failures:
  description: By index, why its dependencies could not be downloaded.
  type: dict
  returned: success
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.box import base
from ..module_utils.entry import NETWORK_OPTION, ROOT_OPTION, answer, network_of
from ..module_utils.errors import Failure
from ..module_utils.files import GIB, Json, locked
from ..module_utils.hub.indexes import Indexes
from ..module_utils.hub.server import Server
from ..module_utils.hub.stock import stock
from ..module_utils.layout import Layout
from ..module_utils.uv import Uv

ARGUMENT_SPEC = {
    **ROOT_OPTION,
    **NETWORK_OPTION,
    "address": {"type": "str", "required": True},
    "port": {"type": "int", "required": True},
    "passwords": {"type": "dict", "required": True, "no_log": True},
    "indexes": {"type": "list", "elements": "dict", "default": []},
    "offline": {"type": "bool", "default": False},
    "cache_gb": {"type": "float", "default": 0},
}


def work(params: Json, check_mode: bool) -> Json:
    layout, network, online = Layout(params["root"]), network_of(params), not params["offline"]
    if check_mode:
        return {"changed": not layout.hub.exists(), "lacking": [], "failures": {}}
    if not base.is_ready(layout):
        raise Failure("This box is not prepared.", "Run the site playbook.")
    server = Server(layout)
    with locked(layout.hub_lock):
        server.make_folders()
        Indexes(layout).tidy()
        changed = server.ensure(params["address"], params["port"], params["passwords"], network if online else None)
        if params["cache_gb"]:
            server.trim_cache(int(params["cache_gb"] * GIB))
        result = stock(layout, Uv(layout.uv, layout.cache / "uv", network) if online else None, params["indexes"])
    return result | {"changed": changed or result["changed"]}


def main() -> None:
    answer(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True), work)


if __name__ == "__main__":
    main()
