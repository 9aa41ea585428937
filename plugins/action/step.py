"""Runs one step of the flow on the controller. The steps are in plugin_utils/steps."""

from collections.abc import Callable
from typing import Any

from ansible.errors import AnsibleActionFail, AnsibleConnectionFailure
from ansible.plugins.action import ActionBase

from ..module_utils.errors import Failure
from ..module_utils.files import Json
from ..plugin_utils import settings
from ..plugin_utils.context import Context
from ..plugin_utils.report import silence_of
from ..plugin_utils.steps import acquire, bundle, conclude, deploy, fill, lifecycle, publish, sharing, survey
from ..plugin_utils.variables import plain

BOX_STEPS: tuple[Callable[..., Json], ...] = (
    *(survey.inspect, survey.add_recipe, survey.judge),
    *(acquire.download, acquire.pin, acquire.stage_build, acquire.record_failure, acquire.await_builds),
    *(deploy.lock, deploy.deploy),
    *(sharing.supply_uv, sharing.serve, fill.fill, publish.publish),
    *(lifecycle.status, lifecycle.cancel, lifecycle.audit, lifecycle.rollback, lifecycle.clean),
    bundle.gather_evidence,
)
# These make no call to a box. What goes wrong in them is the controller's fault, and ends the run.
CONTROLLER_STEPS: tuple[Callable[..., Json], ...] = (
    survey.plan,
    conclude.report,
    conclude.verdict,
    bundle.write_bundle,
)
STEPS = {step.__name__: step for step in (*BOX_STEPS, *CONTROLLER_STEPS)}

# Ansible imports this file before it forks, so the argument specs are read once and not in every task.
settings.documented()


class ActionModule(ActionBase):  # type: ignore[misc]
    _supports_check_mode = True

    def run(self, tmp: None = None, task_vars: Json | None = None) -> Json:
        super().run(tmp, task_vars)
        arguments: dict[str, Any] = plain(self._task.args)
        if not (step := STEPS.get(arguments.pop("run", ""))):
            raise AnsibleActionFail(f"`run` must be one of {', '.join(STEPS)}.")
        context = Context(self, task_vars or {})
        if step is not survey.inspect:
            context.box = context.ledger.box(context.host)
        # A box that fails or falls silent stays in the play, so that the report can speak of it.
        result: Json = {}
        try:
            result = step(context, **arguments)
        except AnsibleConnectionFailure as error:
            context.box.unreachable = " ".join(str(error).split())
            line = f"{context.host} is unreachable: {context.box.unreachable}"
            context.say("failure", line, failure=silence_of(context.box))
        except Failure as failure:
            if step in CONTROLLER_STEPS:
                return {"failed": True, "msg": str(failure)}
            context.box.problems.append(failure.to_dict())
            context.say_failure("", failure.to_dict())
        context.ledger.save(context.box)
        return {"changed": context.changed, **({"events": context.events} if context.events else {}), **result}
