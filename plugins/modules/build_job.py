DOCUMENTATION = r"""
module: build_job
short_description: Start, follow or cancel a recipe's build
description:
  - A job runs as the build account and outlives the connection. Starting one that is under way attaches to
    it, and starting one that was interrupted resumes it.
extends_documentation_fragment:
  - gb10.wheels.attributes
  - gb10.wheels.box
  - gb10.wheels.box.network
options:
  recipe:
    description: The recipe's name.
    type: str
    required: true
  state:
    description: V(observed) changes nothing. V(cancelled) stops all the job's processes and keeps its work.
    type: str
    default: observed
    choices:
      - started
      - observed
      - cancelled
  request:
    description: The build, as the C(wheel_build) role composes it from a recipe and a box. Its form is private.
      Needed for O(state=started).
    type: dict
  credentials:
    description: For the request's remote caches, the C(hub_password) and Bazel's C(headers).
    type: dict
    default: {}
  wait:
    description: Seconds to wait for the job to end before describing it.
    type: int
    default: 0
"""

EXAMPLES = r"""
- name: Wait for the Paddle build
  gb10.wheels.build_job:
    recipe: paddle
    wait: 60
  register: build
  until: build.job.state not in ['queued', 'running']
  retries: 240
  become: true
"""

RETURN = r"""
job:
  description: Empty if the recipe has no job. Else C(state) (V(queued), V(running), V(succeeded), V(failed)
    or V(interrupted)), C(artifact), C(step), C(steps), C(steps_done), C(percent), C(seconds), C(jobs), C(memory_cap)
    (0 for none), C(peak_memory), C(log), C(log_tail) and C(failure).
  type: dict
  returned: success
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.box import base
from ..module_utils.build import jobs
from ..module_utils.build.job_state import ACTIVE
from ..module_utils.entry import NETWORK_OPTION, ROOT_OPTION, answer, network_of
from ..module_utils.errors import Failure
from ..module_utils.files import Json
from ..module_utils.layout import Layout
from ..module_utils.processes import as_account

ARGUMENT_SPEC = {
    **ROOT_OPTION,
    **NETWORK_OPTION,
    "recipe": {"type": "str", "required": True},
    "state": {"type": "str", "default": "observed", "choices": ["started", "observed", "cancelled"]},
    "request": {"type": "dict"},
    "credentials": {"type": "dict", "default": {}, "no_log": True},
    "wait": {"type": "int", "default": 0},
}


def work(params: Json, check_mode: bool) -> Json:
    layout, recipe, state = Layout(params["root"]), params["recipe"], params["state"]
    if not base.account_exists() or not layout.locks.is_dir():
        if state == "started" and not check_mode:
            raise Failure("This box is not prepared for builds.", "Run the site playbook.")
        return {"changed": state == "started", "job": {}}
    changed = False
    if state == "started":
        request = params["request"]
        if check_mode:
            changed = as_account(lambda: jobs.needs_start(layout, request))
        else:
            changed = jobs.start(layout, network_of(params), request, params["credentials"])
    elif state == "cancelled":
        changed = jobs.wait(layout, recipe, 0).get("state") in ACTIVE if check_mode else jobs.cancel(layout, recipe)
    return {"changed": changed, "job": jobs.wait(layout, recipe, params["wait"])}


def main() -> None:
    answer(
        AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True, required_if=[("state", "started", ["request"])]), work
    )


if __name__ == "__main__":
    main()
