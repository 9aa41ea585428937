"""The last steps: the report, and each box's verdict."""

from ...module_utils.build.job_state import ACTIVE
from ...module_utils.errors import Failure
from ...module_utils.files import Json
from .. import html_report, last_failures, planner, text
from .. import report as reports
from ..box import Box
from ..context import Context
from ..store import Store


def report(context: Context, operation: str) -> Json:
    """For the whole fleet, once."""
    document = compose(context, operation)
    if operation == "provision":
        last_failures.remember(context.store, document["results"], document["created"])
    return announce(context, document)


def boxes_of_run(context: Context) -> dict[str, Box]:
    """With those that Ansible has dropped from the play, or the report would be good without them."""
    everyone, left = (list(map(str, context.task_vars[f"ansible_play_hosts{end}"])) for end in ("_all", ""))
    dropped = [host for host in everyone if host not in left]
    boxes = {host: Box(host, context.box.settings) for host in dropped} | context.ledger.boxes(dropped)
    for box in (box for box in boxes.values() if box.is_live):
        box.problems.append(Failure("A task failed on this box.", "Ansible's own output tells which.").to_dict())
    boxes |= context.fleet()
    return {host: boxes[host] for host in everyone if host in boxes}


def compose(context: Context, operation: str) -> Json:
    boxes = boxes_of_run(context)
    works = context.ledger.plan() if operation in ("provision", "plan") else []
    for work in works:
        for box in (boxes[host] for host in work.hosts if work.recipe in boxes[host].open_recipes()):
            box.results[work.recipe] = _left_waiting(work, boxes, operation)
    for box in boxes.values():
        context.ledger.save(box)
    document = reports.compose(operation, boxes, works)
    _add_artifacts(document["results"], context.store)
    return document


def announce(context: Context, document: Json) -> Json:
    lines = [text.report(document["results"]), *reports.remarks(document)]
    context.say("report", "\n".join(lines), host="", report=document)
    stats = {"data": {"gb10": document}, "per_host": False, "aggregate": False}
    result: Json = {"report": document, "ansible_stats": stats}
    try:
        if path := context.box.settings["report_html"]:
            html_report.write(document, path)
    except Failure as failure:
        context.say("warning", str(failure), host="")
        result |= {"failed": True, "msg": str(failure)}
    return result


def _add_artifacts(results: list[Json], store: Store) -> None:
    """Describe the wheels of environments that this run did not deploy, if the store knows them."""
    lacking = [row for row in results if row["lock"] and not row["artifact"]]
    manifests = store.manifests() if lacking else []
    for row in lacking:
        hashes = {wheel["sha256"] for wheel in store.lock(row["lock"]).get("wheels", [])}
        holding = (found for found in manifests if hashes and hashes <= {wheel["sha256"] for wheel in found["wheels"]})
        row["artifact"] = next(map(reports.artifact_summary, holding), None)


def _left_waiting(work: planner.Work, boxes: dict[str, Box], operation: str) -> Json:
    if failure := work.failure or (work.worker and planner.outcome(work, boxes[work.worker])):
        return {"status": "failed", "failure": failure}
    if operation == "plan":
        return {"status": "planned"}
    job = boxes[work.worker].facts["jobs"].get(work.recipe, {}) if work.worker else {}
    if job.get("artifact") == work.key and job["state"] in ACTIVE:
        return {"status": "building", "note": f"on {work.worker}: {text.progress(job)}", "job": job}
    return {}


def verdict(context: Context) -> Json:
    """Ansible exits 0 after rescued failures, so this is what makes a bad run fail."""
    box = context.box
    if box.unreachable:
        return {"unreachable": True, "msg": box.unreachable}
    document = reports.compose("", {box.host: box}, [])
    if document["ok"]:
        return {}
    failures = box.problems or [row["failure"] | row for row in document["results"] if row["status"] in reports.BAD]
    lines = [f"{found.get('recipe', box.host)}: {found['cause']} {found['fix']}".strip() for found in failures]
    return {"failed": True, "msg": "\n".join(lines)}
