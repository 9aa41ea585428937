"""Installing, proving and only then switching."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from ..hub.supply import Supply
from ..model.environments import Blueprint, GpuUse, Policy, Smoke
from ..model.errors import Failure
from ..model.records import Json, dump
from ..model.text import redacted
from ..system.files import GIB, free_bytes, locked, remove, write_json
from ..system.layout import Layout
from ..system.network import Network
from ..system.processes import failure_of
from ..wheels.uv import root_uv
from . import install, seal
from .forks import shipping
from .generations import MARKER, Generations, blueprint_of
from .proving import Prover

HELD = "rolled back; gb10_release_hold lifts the hold"


@dataclass(frozen=True)
class Deployment:
    layout: Layout
    network: Network
    recipe: str
    environment: Blueprint
    gpu: GpuUse
    policy: Policy
    supply: Supply = field(default_factory=Supply)

    @property
    def generations(self) -> Generations:
        return Generations(self.layout, self.recipe)

    def run(self, *, may_install: bool = True) -> Json:
        """Return `status`, or the supply's answer if wheels are `lacking` that the controller must see to first."""
        # The lock also keeps smoke tests from sharing the GPU's memory.
        with locked(self.layout.deploy_lock):
            is_new = shipping.ship(self.layout, self.network)
            result = self._deploy(may_install)
        return result | {"current": self.generations.describe()} | ({"changed": True} if is_new else {})

    def retest(self) -> Json:
        """As `run`, but with no `status` if it needs an install. A `failure` is returned, so that it stops no other."""
        try:
            return self.run(may_install=False)
        except (Failure, OSError) as error:
            return {"failure": redacted(failure_of(error).to_dict())}

    def _deploy(self, may_install: bool) -> Json:
        generations, prover = self.generations, Prover(self.layout, self.recipe, self.gpu)
        current = generations.current()
        if self.environment.id in generations.held() and not self.policy.release_hold:
            return {"changed": False, "status": "held", "note": HELD, "smoke": self._prove_held(prover)}
        found = [] if self.policy.reinstall else generations.matching(self.environment.id)
        generation = next(filter(self._is_intact, found), None)
        installing = generation is None
        if installing and not may_install:
            return {}
        wheels = [*self.environment.lock.wheels, *self.environment.dependencies]
        if installing and (gathered := self.supply.gather(self.layout, wheels))["lacking"]:
            return gathered
        generation = generation or self._install()
        self._give_test(generation)
        proof = prover.prove(generation)
        result = {"changed": installing, "status": "proven" if proof.proven else "unproven", "smoke": proof}
        if generation != current:
            is_untried = self.environment.tests and not proof.proven
            if is_untried and current and generations.is_proven(current) and self._is_intact(current):
                return result | {"note": f"the proven environment stays; the new one is {generation}"}
            generations.switch_to(generation)
            result["changed"] = True
        if not self.environment.tests:
            result["note"] = "it holds no package that has a proof"
        if current in found and generation != current:
            result["note"] = f"installed anew, since {current} was changed"
        # Either the inputs are no longer those that were rejected, or the owner has lifted the hold.
        generations.release_holds()
        return result

    def _prove_held(self, prover: Prover) -> Smoke:
        try:
            return prover.prove(prover.current())
        except Failure as failure:
            failure.fix = (
                "It is held by a rollback. To replace it, run the site playbook with -e gb10_release_hold=true."
            )
            raise

    def _is_intact(self, generation: Path) -> bool:
        try:
            # After a failure every file is read, since an audit can find what a quick look misses.
            seal.renew(generation, thorough=self.generations.has_failed(generation))
        except Failure as failure:
            self.generations.record(generation, failure=failure.diagnosis)
            return False
        return True

    def _give_test(self, generation: Path) -> None:
        """The test is no part of an environment's id. A proof is of one test, and an audit runs the newest."""
        if (earlier := blueprint_of(generation)).tests != self.environment.tests or (
            (earlier.asked, earlier.provenance) != (self.environment.asked, self.environment.provenance)
        ):
            if not earlier.asks_the_same_as(self.environment):
                self.generations.record(generation)
            write_json(generation / MARKER, dump(replace(self.environment, dependencies=earlier.dependencies)))

    def _install(self) -> Path:
        generations = self.generations
        # Chosen first, so that it is not the path of a half-made one, where a killed run's uv may still be writing.
        generation = generations.new_path(self.environment.id)
        if half_made := [path for path in generations.all() if not (path / MARKER).exists()]:
            root_uv(self.layout, self.network).clear_cache()
        for path in half_made:
            remove(path)
        # It is unpacked into uv's cache, from where it may have to be copied.
        free, needed = free_bytes(self.layout.root) / GIB, 2 * self.environment.disk_gb + self.policy.disk_reserve_gb
        if free < needed:
            raise Failure(
                f"{self.recipe} needs about {needed:g} GiB of disk with the reserve, and {free:.1f} GiB is free.",
                "Free some space, for example with the clean playbook.",
            )
        install.install(self.layout, self.network, self.environment, generation, bytecode=self.policy.bytecode)
        return generation
