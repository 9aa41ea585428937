"""Which releases to ask for, so that a fix mends its fault, keeps what works, and undoes no earlier fix."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from packaging.specifiers import SpecifierSet

from ..model import placeholders
from ..model.names import name_in
from ..resolving.model import NEVER_ON_GPU
from ..verify.description import ARM_ONLY
from .commands import Commands
from .patient import Member, Patient, admits

CPU_BUILD = ("no_gpu_code", "native_missing")
DEAD = ("dead_library", "ptx_too_new")
FOREIGN = ("foreign_elf", "wrong_platform", "wrong_python")


@dataclass(frozen=True)
class Remedy:
    command: str
    # By the name of each package that it replaces, the requirement that it then meets.
    moves: Mapping[str, str] = field(default_factory=dict)
    # A sentence that its reader needs.
    remark: str = ""


class Pharmacy:
    def __init__(self, patient: Patient, commands: Commands) -> None:
        self._patient, self._commands = patient, commands
        # What the fixes so far have chosen.
        self.moved: dict[str, str] = {}

    def install(self, wanted: Sequence[str], beside: Sequence[Member] = ()) -> Remedy:
        """`beside` stay as they are."""
        moves = {name_in(each): each for each in wanted}
        # An installer heeds the bounds only of what it is asked for.
        capping = (need.needer for name in moves for need in self._patient.needs_of(name) if _has_a_cap(need.bounds))
        kept = {each.name: self._from_its_floor(each) for each in capping if each.uses_gpu}
        kept |= {each.name: self.kept(each) for each in beside}
        return Remedy(self._commands.change([*wanted, *(kept[name] for name in kept if name not in moves)]), moves)

    def reinstall(self, members: Sequence[Member], remove: Sequence[str] = ()) -> Remedy:
        """The same releases, from the index. What is there may be made for no box like this."""
        if built := next((each for each in members if self._must_be_built(each)), None):
            return self.build(built)
        moves = {each.name: f"{each.name}=={each.release}" for each in members}
        command = self._commands.change([*moves.values()], [*moves.values()], remove)
        return Remedy(command, moves | dict.fromkeys(remove, ""))

    def port(self, members: Sequence[Member]) -> Remedy:
        """The same releases for this CPU and Python, unless one of them has no GPU code there."""
        published = [each for each in members if not self._must_be_built(each)]
        if not published or all(admits([self._floor(each)], each.release) for each in published):
            return self.reinstall(published or members)
        moves = {each.name: self.for_the_gpu(each.name) for each in published}
        return Remedy(self._commands.change([*moves.values()], [*moves.values()]), moves)

    def swap(self, member: Member, name: str) -> Remedy:
        """For the catalogue's package of that name, with what it needs undeclared."""
        wanted = {name: name} | self._needs(name, member.release)
        # Its bounds go after any extras of its own that it needs.
        wanted[name] += self.for_the_gpu(name).removeprefix(name)
        return Remedy(self._commands.change([*wanted.values()], remove=[member.name]), {member.name: "", **wanted})

    def remove(self, names: Sequence[str]) -> Remedy:
        return Remedy(self._commands.change([], remove=names), dict.fromkeys(names, ""))

    def replace(self, member: Member, bound: str = "") -> Remedy:
        """By a build that works here. With `bound`, the index's wheel of this release is known not to be one."""
        if self._must_be_built(member) or not member.entry:
            return self.build(member)
        if member.entry != member.name:
            framework = self._patient.framework_of(member)
            return self.plugin(framework) if framework else self.swap(member, member.entry)
        wanted = self._choice(member, bound)
        moves, anew = {member.name: wanted}, [wanted] * (wanted == f"{member.name}=={member.release}")
        for other in self._companions(member, wanted):
            moves[other.name] = self._from_its_floor(other)
            if other.faults(*CPU_BUILD, *DEAD, *FOREIGN) and admits([self._floor(other)], other.release):
                anew.append(f"{other.name}=={other.release}")
        bases = self._patient.bases_of(member)
        kept = [self._from_its_floor(base) if self._chooses(member, base) else self.kept(base) for base in bases]
        # The first are settled first, and what pins a base must choose it.
        return Remedy(self._commands.change([*reversed(moves.values()), *kept], anew), moves)

    def renew(self, member: Member) -> Remedy:
        """By a build for a newer CUDA. The index may have one of the same release, if this has a label."""
        return self.replace(member, "" if member.has_label else f">{member.release}")

    def refit(self, member: Member, base: Member) -> Remedy:
        """By a build for the base that is there."""
        bounds = [need.bounds for need in self._patient.needs_of(base.name) if need.needer is member]
        # Its own metadata says that it is for another release, so an installer will choose anew.
        is_bound = not admits(bounds, base.package.version)
        if self._must_be_built(member) or not (member.entry or is_bound):
            return self.build(member, from_source=True)
        if is_bound and self._chooses(member, base):
            return self.install([f"{base.name}{bounds[0]}"], [member])
        wanted = f"{member.name}{self._floor(member) & ('' if member.has_label else f'!={member.release}')}"
        anew = [f"{member.name}=={member.release}"] * member.has_label
        return Remedy(self._commands.change([wanted, self.kept(base)], anew), {member.name: wanted})

    def build(self, member: Member, *, from_source: bool = False) -> Remedy:
        """One command for all that must be built, since the second would take the place of the first."""
        unfit = (each for each in self._patient.users if each.faults(*CPU_BUILD, *DEAD) and self._must_be_built(each))
        members = sorted({member, *unfit}, key=lambda each: each.name)
        bases = {self.kept(base).partition("+")[0] for each in members for base in self._patient.bases_of(each)}
        asked = [each.entry for each in members if (offer := each.lore.rules.offer) and not offer.recipe]
        asked += [member.name] * (from_source and not member.entry)
        command = self._commands.provision([*sorted(bases), *(each.entry or each.name for each in members)], asked)
        remark = "The command makes a new environment with a build that works; add your other packages to it."
        return Remedy(command, {member.name: ""}, remark)

    def plugin(self, framework: Member) -> Remedy:
        """All its parts at one release."""
        patient, known = self._patient, framework.lore.known
        version = framework.release if admits([self._floor(framework)], framework.release) else ""
        version = version or framework.lore.rules.default or framework.release
        plugin = known.plugins[0]
        wanted = self._needs(framework.entry, version) or {plugin: f"{plugin}=={version}"}
        moves = {name: f"{name}=={version}" for name in (framework.name, known.core) if name} | wanted
        parts = (plugin, patient.catalogue[plugin].known.core) if plugin in patient.catalogue else ()
        old = [each.name for each in patient.members.values() if each.entry in parts and each.entry != each.name]
        command = self._commands.change([*moves.values()], remove=old)
        return Remedy(command, dict.fromkeys([*filter(None, parts), *old], "") | moves)

    def kept(self, member: Member) -> str:
        return self.moved.get(member.name) or f"{member.name}=={member.package.version}"

    def for_the_gpu(self, requirement: str) -> str:
        """With the catalogue's bounds, if it has an entry."""
        lore = self._patient.catalogue.get(name_in(requirement))
        if not lore or requirement != name_in(requirement):
            return requirement
        return f"{requirement}{self._range(lore.rules.gpu_since, lore.rules.default)}"

    def _choice(self, member: Member, bound: str) -> str:
        """What others pin, or else its own release, or else the newest that the catalogue trusts."""
        rules, name = member.lore.rules, member.name
        sound = [need for need in self._patient.needs_of(name) if not need.needer.faults(*CPU_BUILD, *DEAD)]
        pins = [
            each.version for need in sound for each in need.bounds if each.operator == "==" and "*" not in each.version
        ]
        limits = [self._floor(member), SpecifierSet(bound), *(need.bounds for need in sound)]
        if version := next((each for each in (*pins, member.release) if admits(limits, each)), ""):
            return f"{name}=={version.partition('+')[0]}"
        trusted = self._range(rules.gpu_since, rules.default if admits([SpecifierSet(bound)], rules.default) else "")
        return f"{name}{trusted & bound if admits([trusted], member.release) else trusted}"

    def _companions(self, member: Member, wanted: str) -> list[Member]:
        """Those that must move with it, and that the index has."""
        pin = wanted.partition("==")[2]
        needs = self._patient.needs_of(member.name)
        bound = {need.needer for need in needs if (not admits([need.bounds], pin) if pin else _has_a_cap(need.bounds))}
        unfit = {
            each
            for each in self._patient.users
            if each.entry and each.faults(*CPU_BUILD, *DEAD, *FOREIGN) and member in self._patient.bases_of(each)
        }
        return [
            each for each in self._patient.members.values() if each in bound | unfit and not self._must_be_built(each)
        ]

    def _needs(self, entry: str, version: str) -> dict[str, str]:
        lines = (placeholders.fill(line, {"version": version}) for line in self._patient.catalogue[entry].rules.needs)
        return {name_in(line): line for line in lines}

    def _must_be_built(self, member: Member) -> bool:
        """The catalogue can make it, and does not say that the index has it for this CPU."""
        rules = member.lore.rules
        is_published = rules.gpu_since and rules.gpu_since.get(self._patient.target.machine) != NEVER_ON_GPU
        return bool(rules.can_build or rules.offer) and not is_published

    def _chooses(self, member: Member, base: Member) -> bool:
        """It pins the base and others that go with it, so few of its releases suit any one base."""
        pinned = {need.name for need in self._patient.needs if need.needer is member and _has_a_cap(need.bounds)}
        others = pinned & self._patient.catalogue.keys()
        return base.name in pinned and any(base.name in self._patient.catalogue[name].rules.against for name in others)

    def _from_its_floor(self, member: Member) -> str:
        return self.moved.get(member.name) or f"{member.name}{self._floor(member)}"

    def _floor(self, member: Member) -> SpecifierSet:
        return self._range(member.lore.rules.gpu_since)

    def _range(self, gpu_since: Mapping[str, str], newest: str = "") -> SpecifierSet:
        """What was too early for Arm's GPUs was so on any CPU."""
        target = self._patient.target
        since = gpu_since.get(target.machine) or (gpu_since.get("aarch64") if ARM_ONLY & set(target.archs) else "")
        return SpecifierSet(f">={since}" if since and since != NEVER_ON_GPU else "") & (newest and f"<={newest}")


def _has_a_cap(bounds: SpecifierSet) -> bool:
    return any(each.operator not in (">", ">=", "!=") for each in bounds)
