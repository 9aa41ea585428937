"""Taking in a colleague's export or store. Nothing is written there, and none of its verdicts is believed."""

import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from ...module_utils.model.errors import Failure
from ...module_utils.model.gpus import GB10
from ...module_utils.model.platform import Platform
from ...module_utils.model.records import dump, load
from ...module_utils.model.wheels import File, Lock
from ...module_utils.system import files
from ...module_utils.system.layout import check_file_name
from ...module_utils.verify.api import Expectations, Target, verify_wheel
from . import parcels
from .holdings import HASH_KEPT
from .parcels import Parcel
from .records import JudgedWheel, Manifest, Pin, wheels_id
from .store import Store, lock_id, read_record

ID = re.compile(r"[0-9a-f]{64}")
UNSOUND = "Its record is missing or damaged, or is not that of its id."


@dataclass(frozen=True)
class Arrival:
    """What became of one artifact, dependency, lock or pin."""

    id: str
    kind: Literal["built", "downloaded", "dependency", "lock", "pin"]
    status: Literal["imported", "present", "refused"] = "imported"
    wheels: tuple[str, ...] = ()
    # By wheel. A run judges them again, for its box and with what its recipe expects.
    verdicts: Mapping[str, str] = field(default_factory=dict)
    cause: str = ""


@dataclass(frozen=True)
class Import:
    ok: bool
    arrivals: tuple[Arrival, ...]


@dataclass(frozen=True)
class _Offer:
    """By their ids or keys, its records; None for one that cannot be read."""

    manifests: Mapping[str, Manifest | None]
    locks: Mapping[str, Lock | None]
    pins: Mapping[str, Pin | None]
    # Each has at least the start of its hash.
    dependencies: Mapping[File, Path]
    folder_of: Callable[[Manifest], Path]


def take_in(store: Store, folder: Path, on_arrival: Callable[[Arrival], object]) -> Import:
    """What is sound is taken, though other parts are refused. What the store has already always stays."""
    offer, arrivals = _offer_in(folder), []
    if folder.resolve() == store.path.resolve():
        raise Failure(f"{folder} is the store itself.", "Name another's export or store.")
    store.check_writable()
    for arrival in _arrivals(store, offer):
        on_arrival(arrival)
        arrivals.append(arrival)
    return Import(all(each.status != "refused" for each in arrivals), tuple(arrivals))


def _offer_in(folder: Path) -> _Offer:
    if not folder.is_dir():
        raise Failure(f"{folder} is not a folder.", "Name an export or a store, unpacked.")
    if (folder / parcels.FILE).exists():
        return _of_export(folder)
    if any((folder / part).is_dir() for part in ("artifacts", "locks")):
        return _of_store(folder)
    raise Failure(
        f"{folder} is no export, which has a {parcels.FILE}, and no store, which has artifacts or locks.",
        "Wheels alone do not say what they were built from. List them under `wheels` in an environment.",
    )


def _of_export(folder: Path) -> _Offer:
    if not (parcel := read_record(Parcel, folder / parcels.FILE)):
        raise Failure(f"{folder / parcels.FILE} is damaged.", "Copy the export again.")
    wheels = folder / parcels.WHEELS
    locked = (file for package in parcel.lock.packages for file in package.files)
    dependencies = {file: wheels / file.file for file in locked if f"{parcels.WHEELS}/{file.file}" in parcel.files}
    manifests: dict[str, Manifest | None] = {each.artifact: each for each in parcel.manifests}
    return _Offer(manifests, {parcel.lock.id: parcel.lock}, parcel.pins, dependencies, lambda _: wheels)


def _of_store(folder: Path) -> _Offer:
    """Its passwords, and what it knows of its boxes, are not read."""
    manifests = {path.name: read_record(Manifest, path / "manifest.json") for path in folder.glob("artifacts/[!.]*/")}
    return _Offer(
        {name: each for name, each in manifests.items() if not (each and each.adopted_as)},
        {path.stem: read_record(Lock, path) for path in folder.glob("locks/[!.]*.json")},
        {path.stem: read_record(Pin, path) for path in folder.glob("pins/[!.]*.json")},
        {File(path.name, path.parent.name): path for path in folder.glob("dependencies/*/[!.]*.whl")},
        lambda manifest: folder / "artifacts" / manifest.artifact,
    )


def _arrivals(store: Store, offer: _Offer) -> Iterator[Arrival]:
    """Pins come last, so that none leads to what has not arrived."""
    # The oldest first, since the store takes the order of arrival for that of building.
    for name, manifest in sorted(offer.manifests.items(), key=lambda pair: str(pair[1] and pair[1].created)):
        kind: Literal["built", "downloaded"] = "downloaded" if manifest and manifest.origin != "build" else "built"
        arrival = Arrival(name, kind, wheels=tuple(wheel.file for wheel in manifest.wheels) if manifest else ())
        yield _attempt(arrival, _artifact, store, manifest, offer)
    with store.filling() if offer.dependencies else nullcontext():
        for file, path in offer.dependencies.items():
            yield _attempt(Arrival(file.sha256, "dependency", wheels=(file.file,)), _dependency, store, path)
    for name, lock in offer.locks.items():
        yield _attempt(Arrival(name, "lock"), _lock, store, lock)
    for key, pin in offer.pins.items():
        if not pin or _is_of_use(store, pin):
            yield _attempt(Arrival(key, "pin"), _pin, store, pin)


def _attempt(arrival: Arrival, take: Callable[..., Arrival], *arguments: object) -> Arrival:
    try:
        return take(arrival, *arguments)
    except Failure as failure:
        return replace(arrival, status="refused", cause=failure.cause)


def _artifact(arrival: Arrival, store: Store, manifest: Manifest | None, offer: _Offer) -> Arrival:
    if not (manifest and manifest.wheels and manifest.platform.machine and ID.fullmatch(arrival.id)):
        raise Failure(UNSOUND)
    if arrival.id != manifest.artifact or (manifest.origin != "build" and arrival.id != wheels_id(manifest.wheels)):
        raise Failure(UNSOUND)
    if store.has(arrival.id):
        return replace(arrival, status="present")
    folder = offer.folder_of(manifest)
    wheels = tuple(_judged(folder / check_file_name(each.file), each, manifest.platform) for each in manifest.wheels)
    # Publishing checks the hash of each copy, so a file that has changed since it was judged does not get in.
    ours = replace(manifest, wheels=wheels, run="", imported=store.run)
    store.publish(ours, lambda wheel, target: shutil.copyfile(folder / wheel.file, target))
    return replace(arrival, verdicts={wheel.file: wheel.verdict for wheel in wheels})


def _judged(path: Path, wheel: JudgedWheel, platform: Platform) -> JudgedWheel:
    """Only damage is refused here: what may be dead or absent in a wheel is for its recipe to say."""
    try:
        name = parse_wheel_filename(path.name)[0]
    except InvalidWheelFilename as error:
        raise Failure(f"{path.name} is not the name of a wheel.") from error
    target = Target(tuple(platform.archs) or (GB10,), platform.machine, wheel.python, platform.cuda, platform.glibc)
    report = verify_wheel(path, target, Expectations(gpu_code=False))
    if report.verdict == "corrupt":
        raise Failure(f"{path.name} is damaged: {report.refusal().cause}")
    _check_hash(path, report.sha256, wheel.sha256)
    return load(JudgedWheel, dump(wheel) | report.to_dict() | {"name": name, "size": path.stat().st_size})


def _check_hash(path: Path, found: str, recorded: str) -> None:
    if len(recorded) < HASH_KEPT or not found.startswith(recorded):
        raise Failure(f"{path.name} is not the file that was recorded: its sha256 is {found}, not {recorded}.")


def _dependency(arrival: Arrival, store: Store, path: Path) -> Arrival:
    if (target := store.dependency(arrival.id, arrival.wheels[0])).is_file():
        return replace(arrival, status="present")
    if not path.is_file():
        raise Failure(f"There is no file at {path}.")
    with path.open("rb") as source, files.replacing(target) as copy:
        _check_hash(path, files.copy_hashing(source, copy), arrival.id)
    return arrival


def _lock(arrival: Arrival, store: Store, lock: Lock | None) -> Arrival:
    if not lock or lock_id(lock.wheels, lock.packages) != arrival.id:
        raise Failure(UNSOUND)
    if store.lock(arrival.id):
        return replace(arrival, status="present")
    store.add_lock(lock.wheels, lock.packages)
    return arrival


def _is_of_use(store: Store, pin: Pin) -> bool:
    """A pin of a built artifact is a verdict, and the store's own build of that id can have other bytes."""
    if pin.artifact:
        manifest = ID.fullmatch(pin.artifact) and store.manifest(pin.artifact)
        return bool(manifest and not manifest.build)
    if pin.refusal:
        return pin.was_seen
    return not pin.lock or bool(ID.fullmatch(pin.lock) and store.lock(pin.lock))


def _pin(arrival: Arrival, store: Store, pin: Pin | None) -> Arrival:
    if not pin or not ID.fullmatch(arrival.id):
        raise Failure(UNSOUND)
    if store.pin(arrival.id) != Pin():
        return replace(arrival, status="present")
    store.set_pin(arrival.id, pin, Pin())
    return arrival
