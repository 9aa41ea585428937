DOCUMENTATION = r"""
module: wheel_cache
short_description: Keep a box's copies of stored files
description:
  - Takes in what the controller sent or the hub serves, checked against its hash, and says what is still lacking.
  - This module is private to the collection's roles, and can change in any release.
extends_documentation_fragment:
  - gb10.wheels.attributes
  - gb10.wheels.box
options:
  files:
    description: The files that the box should have, each with C(file) and C(sha256).
    type: list
    elements: dict
    required: true
  uploads:
    description: By hash, the paths of files that were sent.
    type: dict
    default: {}
  hub_url:
    description: A hub to take the lacking files from.
    type: str
    default: ''
  hub_password:
    description: The password of its user C(reader).
    type: str
    default: ''
"""

EXAMPLES = r"""
- name: Ask what the box lacks
  gb10.wheels.wheel_cache:
    files: "{{ manifest.wheels }}"
"""

RETURN = r"""
lacking:
  description: The hashes of the files that are absent or damaged.
  type: list
  returned: success
down:
  description: Why the hub does not answer, if it does not.
  type: str
  returned: with O(hub_url)
refusal:
  description: Why a file did not come from the hub, if one did not.
  type: str
  returned: with O(hub_url)
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import wheel_cache
from ..module_utils.box import base
from ..module_utils.entry import ROOT_OPTION, answer
from ..module_utils.files import Json
from ..module_utils.hub.client import Hub
from ..module_utils.layout import Layout

ARGUMENT_SPEC = {
    **ROOT_OPTION,
    "files": {"type": "list", "elements": "dict", "required": True},
    "uploads": {"type": "dict", "default": {}},
    "hub_url": {"type": "str", "default": ""},
    "hub_password": {"type": "str", "default": "", "no_log": True},
}


def work(params: Json, check_mode: bool) -> Json:
    layout, files, uploads = Layout(params["root"]), params["files"], params["uploads"]
    lacking = wheel_cache.lacking(layout, [file for file in files if file["sha256"] not in uploads])
    result: Json = {"changed": bool(uploads), "lacking": lacking}
    if check_mode:
        return result
    # uv's wheel comes before the box is prepared.
    base.claim(layout)
    wheel_cache.receive(layout, files, uploads)
    if params["hub_url"]:
        wanted = [file for file in files if file["sha256"] in lacking]
        result |= Hub(params["hub_url"], params["hub_password"]).pull(layout, wanted)
        result["changed"] |= result["lacking"] != lacking
    return result


def main() -> None:
    answer(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True), work)


if __name__ == "__main__":
    main()
