"""From an owner's requirements, and all that has been learnt of them, to the question that uv gets."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from packaging.version import Version

from ..model import placeholders
from . import wishes
from .desk import Desk
from .givens import Givens
from .model import NEVER, NEVER_ON_GPU, Request, Rules, Wish
from .solving import Candidate, Question, Solution


@dataclass(frozen=True)
class Lessons:
    """What the catalogue and the verifier have added to the requirements. The next run starts from here."""

    # By the bound that keeps it out, why a release is unfit.
    exclusions: Mapping[str, str] = field(default_factory=dict)
    # By the name that is taken out, the one that stands for it.
    swaps: Mapping[str, str] = field(default_factory=dict)
    # By requirement, the package that needs it undeclared.
    needs: Mapping[str, str] = field(default_factory=dict)
    # The packages that uv is to settle first, so that others retreat and they do not.
    first: tuple[str, ...] = ()
    # By name, the newest version that uv has tried.
    newest: Mapping[str, str] = field(default_factory=dict)

    def excluding(self, bound: str, why: str) -> "Lessons":
        return replace(self, exclusions={**self.exclusions, bound: why})

    def has_retreated(self, name: str, version: str) -> bool:
        return Version(self.newest.get(name, version)) > Version(version)


class Asker:
    def __init__(self, desk: Desk, request: Request) -> None:
        self._request, self.notes = request, list[str]()
        demand = request.demand
        self.overridden = {wish.name for wish in demand.overrides}
        overrides = [wish for wish in demand.overrides if wishes.applies(wish, request.target) or wish.marker == NEVER]
        asked = [wish for wish in demand.wishes if self._is_for_this_box(wish)]
        # An override by address replaces the package's own.
        asked = [replace(wish, origin=None) if wish.name in self.overridden else wish for wish in asked]
        self.givens = Givens(desk, request, [*overrides, *asked])
        found = self.givens.wishes
        self.overrides = found[len(request.wheels) :][: len(overrides)]
        asked = found[: len(request.wheels)] + found[len(request.wheels) + len(overrides) :]
        self._better = {
            old: name
            for name, rules in request.catalogue.items()
            for old in rules.replaces
            if old not in (*self.givens.by_name, *demand.allow_cpu)
        }
        self.wishes = [self._renamed(wish) for wish in asked if not self._is_outdated(wish)]
        # By name, the owner's exact pins on packages that the catalogue and the overrides say nothing of.
        plain = (wish for wish in self.wishes if wish.name not in (*request.catalogue, *self.overridden))
        self.pins = {wish.name: pin for wish in plain if (pin := wishes.pin_in(wish.bounds))}
        self.constraints = [wish for wish in demand.constraints if wishes.applies(wish, request.target)]

    def _is_for_this_box(self, wish: Wish) -> bool:
        target = self._request.target
        if wishes.applies(wish, target):
            return True
        others = (each for each in self._request.demand.wishes if each.name == wish.name)
        known = {name for name, rules in self._request.catalogue.items() for name in (name, *rules.replaces)}
        is_lost = wish.name in known and not any(wishes.applies(each, target) for each in others)
        if is_lost and wishes.applies(wish, replace(target, machine="x86_64")):
            self.notes.append(f"{wish.where}: its marker leaves out {wish.name} on {target.machine}.")
        return False

    def _is_outdated(self, wish: Wish) -> bool:
        globs = (glob for rules in self._request.catalogue.values() for glob in rules.outdates)
        if (
            outdated := wish.where
            and wish.name not in self.overridden
            and any(fnmatchcase(wish.name, each) for each in globs)
        ):
            self.notes.append(f"{wish.where}: {wish.name} is left out, since it is for an older CUDA.")
        return bool(outdated)

    def _renamed(self, wish: Wish) -> Wish:
        if not (name := self._better.get(wish.name)):
            return wish
        self.notes.append(f"{wish.where or 'The recipe'}: {wish.name} is replaced by {name}.")
        return replace(wish, name=name, hashes=())

    def question(self, lessons: Lessons, fixes: Mapping[str, str], forced: Collection[str]) -> Question:
        """`fixes` are the overrides that the problems so far ask for, by name.

        Unless it is `forced`, an override of the owner's pin replaces only that: the bounds of other packages hold.
        """
        overrides = [wish for wish in self.overrides if wish.name not in fixes]
        overrides += [*map(wishes.parse, fixes.values()), *(Wish(name, marker=NEVER) for name in lessons.swaps)]
        loose = {wish.name for wish in overrides}
        asked = sorted(
            [*self.wishes, *map(wishes.parse, lessons.needs)], key=lambda wish: wish.name not in lessons.first
        )

        gentle = [wish for wish in overrides if wish.name not in forced and self._replaces_a_pin(wish)]
        overrides = [wish for wish in overrides if wish not in gentle]
        for override in gentle:
            asked = [replace(wish, bounds=override.bounds) if wish.name == override.name else wish for wish in asked]

        def with_extras(override: Wish) -> str:
            extras = {extra for wish in (override, *asked) if wish.name == override.name for extra in wish.extras}
            return str(replace(override, extras=tuple(sorted(extras))))

        settled = (f"{name}=={version}" for order in self._request.met for name, version in order.against.items())
        unknown = self.givens.stubs(of_unknown_version=True)
        return Question(
            tuple(dict.fromkeys(str(replace(wish, marker="")) for wish in asked)),
            (
                *(str(replace(wish, marker="")) for wish in self.constraints if wish.name not in loose),
                *lessons.exclusions,
                *(bound for bound in settled if bound.partition("==")[0] not in self.givens.by_name),
                *self.givens.stubs(of_unknown_version=False).values(),
            ),
            (*(with_extras(wish) for wish in overrides if wish.name not in unknown), *unknown.values()),
            # An index for an older CUDA would otherwise hide what the override asks for.
            tries_every_index=any(wish.name in self._request.catalogue and wish.marker != NEVER for wish in overrides),
            preferred=tuple((name, pin) for name, pin in self.pins.items() if name in fixes),
        )

    def _replaces_a_pin(self, override: Wish) -> bool:
        """Not for the catalogue's packages: what pins those would retreat to a release that has no bounds."""
        is_plain = not override.marker and not override.extras and override.name not in self._request.catalogue
        return is_plain and any(wish.name == override.name and wish.bounds for wish in self.wishes)

    def floor(self, name: str) -> str:
        """A bound that keeps out the releases that the catalogue knows to be CPU builds."""
        since = self._request.catalogue.get(name, Rules()).gpu_since.get(self._request.target.machine, NEVER_ON_GPU)
        return "" if since == NEVER_ON_GPU or name in self._request.demand.allow_cpu else f">={since}"

    def is_too_old(self, candidate: Candidate) -> bool:
        return not wishes.admits(self.floor(candidate.name), candidate.version)

    def amended(self, lessons: Lessons, solution: Solution, more: Mapping[str, str]) -> Lessons:
        """With the catalogue's better names and undeclared needs, and `more` such needs."""
        present, catalogue = solution.candidates, self._request.catalogue
        displaced = {old: name for name in present.keys() & catalogue.keys() for old in catalogue[name].displaces}
        swaps = {old: new for old, new in (self._better | displaced).items() if old in present}
        swaps = {**lessons.swaps, **{old: new for old, new in swaps.items() if old not in self.givens.by_name}}
        found = list(self._needs(solution))
        # A need stays with the package that first had it: torch is not there for the Triton that it brought.
        kept = {line: name for line, name in found if lessons.needs.get(line) == name}
        needs = {new: old for old, new in swaps.items()} | dict(found) | kept | dict(more)
        # Asking again costs seconds, so what is there already is not added.
        needs = {line: name for line, name in needs.items() if line in lessons.needs or not _has(solution, line)}
        return replace(lessons, swaps=swaps, needs=needs)

    def _needs(self, solution: Solution) -> Iterator[tuple[str, str]]:
        # The wheels of a recipe come with what that recipe names.
        spared = {wheel.name for wheel in self._request.wheels} - {order.name for order in self._request.met}
        for name, candidate in solution.candidates.items():
            is_spared = name in (*spared, *self._request.demand.allow_cpu)
            # What a release needs that is about to be refused would only hide that refusal.
            if name in self._request.catalogue and not is_spared and not self.is_too_old(candidate):
                for line in self._request.catalogue[name].needs:
                    line = placeholders.fill(line, {"version": candidate.version.partition("+")[0]})
                    if not self._is_supplied(wishes.parse(line).name, solution):
                        yield line, name

    def _is_supplied(self, name: str, solution: Solution) -> bool:
        """By a CPU build under another name, which the owner has accepted."""
        others = self._request.catalogue[name].replaces if name in self._request.catalogue else ()
        return any(old in solution.candidates and old not in self._better for old in others)


def _has(solution: Solution, line: str) -> bool:
    found = solution.candidates.get((wish := wishes.parse(line)).name)
    return bool(found and not wish.extras and wishes.admits(wish.bounds, found.version))
