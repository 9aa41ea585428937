"""Steps of the bundle: the file that an owner attaches to a bug report."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ansible.errors import AnsibleError

from ...module_utils.box.evidence import identifiers
from ...module_utils.errors import Failure
from ...module_utils.files import Json, write_text
from .. import anonymity, bundle, fitness
from ..context import Context
from ..variables import plain
from . import conclude, lifecycle

DEFAULT_FILE = "gb10-bundle.json"


def gather_evidence(context: Context) -> Json:
    """Test what is installed, and read the logs. A box with problems is the one that we most want to hear of."""
    box = context.box
    box.problems += [problem.to_dict() for problem in fitness.problems(box)] if box.facts else []
    for problem in box.problems:
        context.say_failure("", problem)
    if not box.facts:
        return {}
    names = list(dict.fromkeys([*box.settings["recipes"], *box.facts["environments"], *box.facts["jobs"]]))
    # Before all else, since it brings the names that whatever the box tells must be cleared of.
    if box.facts["is_root"]:
        box.facts["evidence"] = context.call_in_root("box_evidence", recipes=names)
    else:
        box.facts["evidence"] = context.call_without_sudo("box_evidence", recipes=[])
    box.settings["recipes"] = names
    for name in names:
        box.results[name] = lifecycle.standing(context, name)
        if box.is_live and box.results[name]["status"] in ("proven", "unproven"):
            with context.attempting(name):
                context.say("stage", f"{context.host} {name}: testing", recipe=name, stage="test")
                answer = context.call_in_root("environment_audit", recipe=name, gpu=box.gpu_option())
                box.results[name] = {"status": answer["status"], "smoke": answer["smoke"]}
    return {}


def write_bundle(context: Context) -> Json:
    """For the whole fleet, once."""
    report = conclude.compose(context, "bundle")
    content = bundle.compose(report, conclude.boxes_of_run(context), context.store, _private_words(context))
    path = Path(context.box.settings["bundle"] or DEFAULT_FILE).expanduser()
    if not context.check_mode:
        try:
            write_text(path, json.dumps(content, indent=1, ensure_ascii=False) + "\n")
        except OSError as error:
            raise Failure(f"The bundle cannot be written to {path}: {error.strerror}.", "Set gb10_bundle.") from error
        context.say("stage", f"Wrote {path}. Read it before you attach it.", host="", stage="bundle")
    return conclude.announce(context, report)


def _private_words(context: Context) -> Iterator[tuple[str, str]]:
    """They are gathered here and not box by box, so that no secret is written to the ledger."""
    yield from (("host", str(host)) for host in context.task_vars["groups"]["all"])
    boxes = conclude.boxes_of_run(context)
    for found in (identifiers(), *(box.facts.get("evidence", {}).get("identifiers", {}) for box in boxes.values())):
        yield from ((kind, word) for kind, words in found.items() for word in words)
    for host in boxes:
        variables = context.task_vars["hostvars"][host]
        for name in filter(anonymity.may_be_private, variables):
            # What cannot be evaluated has reached no log.
            with suppress(AnsibleError):
                yield from anonymity.words_in(name, plain(variables[name]))
