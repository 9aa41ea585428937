DOCUMENTATION = r"""
module: wheel_acquire
short_description: Download an artifact or collect it from its job, and verify it
description:
  - Accepted wheels are left in the box's cache, for the controller to store.
  - This module is private to the collection's roles, and can change in any release.
extends_documentation_fragment:
  - gb10.wheels.attributes
  - gb10.wheels.box
  - gb10.wheels.box.network
options:
  index:
    description: A recipe's C(index).
    type: dict
  urls:
    description: Wheels, each with C(url) and C(sha256).
    type: list
    elements: dict
  job:
    description: The C(recipe) and C(artifact) of a job that has succeeded.
    type: dict
  platform:
    description: The C(archs), C(machine), C(python), C(glibc) and C(cuda) to judge the wheels against.
    type: dict
    required: true
  python:
    description: The path of the box's Python.
    type: str
    required: true
  cuda_home:
    description: The box's toolkit.
    type: str
    default: ''
  verify:
    description: A recipe's C(verify).
    type: dict
    default: {}
"""

EXAMPLES = r"""
- name: Take the official wheel
  gb10.wheels.wheel_acquire:
    index: {requirements: [jax-cuda13-pjrt], url: "", prereleases: false}
    platform: {archs: [121], machine: aarch64, python: "3.12", glibc: "2.39", cuda: "13.0"}
    python: /usr/bin/python3
"""

RETURN = r"""
wheels:
  description: Each wheel's C(file), C(sha256) and verdict.
  type: list
  returned: when they are accepted
record:
  description: How a job made them.
  type: dict
  returned: with O(job)
refusal:
  description: Why there is no suitable wheel, as C(cause) and C(fix).
  type: dict
  returned: when there is none
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.acquisition import Acquisition, Unsuitable
from ..module_utils.entry import NETWORK_OPTION, ROOT_OPTION, answer, network_of
from ..module_utils.files import Json
from ..module_utils.layout import Layout

ARGUMENT_SPEC = {
    **ROOT_OPTION,
    **NETWORK_OPTION,
    "index": {"type": "dict"},
    "urls": {"type": "list", "elements": "dict"},
    "job": {"type": "dict"},
    "platform": {"type": "dict", "required": True},
    "python": {"type": "str", "required": True},
    "cuda_home": {"type": "str", "default": ""},
    "verify": {"type": "dict", "default": {}},
}


def work(params: Json, check_mode: bool) -> Json:
    if check_mode:
        return {"changed": True}
    layout, network = Layout(params["root"]), network_of(params)
    box = Acquisition(layout, network, params["platform"], params["python"], params["cuda_home"], params["verify"])
    try:
        if params["job"]:
            wheels, record = box.from_job(**params["job"])
            return {"changed": True, "wheels": wheels, "record": record}
        wheels = box.from_index(params["index"]) if params["index"] else box.from_urls(params["urls"])
    except Unsuitable as refusal:
        return {"changed": False, "refusal": refusal.to_dict()}
    return {"changed": True, "wheels": wheels}


def main() -> None:
    answer(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True, required_one_of=[("index", "urls", "job")]), work)


if __name__ == "__main__":
    main()
