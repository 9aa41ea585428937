"""Fetching a commit with git, unswayed by anyone's git settings."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..errors import Failure
from ..files import Json, remove
from ..network import ATTEMPTS, USERINFO, Network, Refused, origin_of, redact, retrying
from ..processes import CommandFailure, run

COMMIT_ID = re.compile(r"[0-9a-f]{7,40}")
FULL_ID_LENGTH = 40


def variables(network: Network, mirrors: Mapping[str, str]) -> dict[str, str]:
    """Git's settings as variables, so that no credential is written to a repository or shown in a command line."""
    settings = [
        # A local repository belongs to its owner, not to the build account.
        ("safe.directory", "*"),
        ("protocol.file.allow", "always"),
        ("http.lowSpeedLimit", "1000"),
        ("http.lowSpeedTime", "30"),
        *((f"url.{mirror}.insteadOf", prefix) for prefix, mirror in mirrors.items()),
    ]
    env = {"GIT_CONFIG_NOSYSTEM": "1", "GIT_TERMINAL_PROMPT": "0"}
    logins = [(url, found[0]) for url in network.secrets.values() if (found := USERINFO.match(url))]
    # Git takes the first answer: an address's own credentials, then those of another on the same server.
    logins.sort(key=lambda login: -len(redact(login[0])))
    for scope in (redact, origin_of):
        for index, (url, userinfo) in enumerate(logins):
            # Each stays an address, which is the form that logs are cleaned of. A bare token gets an empty password.
            password = "" if ":" in userinfo.partition("://")[2] else ":"
            env[f"GB10_GIT_LOGIN_{index}"] = f"{userinfo[:-1]}{password}@{origin_of(url).partition('://')[2]}"
            helper = f'!answer() {{ printf "url=%s\\n" "$GB10_GIT_LOGIN_{index}"; }}; answer'
            settings.append((f"credential.{scope(url)}.helper", helper))
    env["GIT_CONFIG_COUNT"] = str(len(settings))
    for index, (key, value) in enumerate(settings):
        env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return network.variables() | env


@dataclass(frozen=True)
class Repository:
    source: Json
    network: Network
    home: Path

    def _git(self, *arguments: str, cwd: Path = Path("/")) -> str:
        # The process that serves a local repository is not given the variables' settings, so this one is in a file.
        self.home.mkdir(parents=True, exist_ok=True)
        (self.home / ".gitconfig").write_text("[safe]\n\tdirectory = *\n")
        env = variables(self.network, self.source["mirrors"]) | {"HOME": str(self.home)}
        return run(["git", *arguments], env, cwd)

    def _unreachable(self, error: CommandFailure) -> Failure:
        return Failure(
            f"Could not fetch {self.source['ref']} from {self.source['repo']}.",
            "Check the address and the box's network, or name a mirror in the recipe's settings.",
            detail=error.detail,
        )

    def _no_such_ref(self) -> Refused:
        return Refused(
            f"{self.source['repo']} has no branch, tag or commit {self.source['ref']}.", "Correct the recipe's ref."
        )

    def resolve(self) -> str:
        """The commit that the branch or tag names now."""
        ref = self.source["ref"]
        names = [f"refs/tags/{ref}^{{}}", f"refs/tags/{ref}", f"refs/heads/{ref}", ref]
        try:
            listing = retrying(lambda _: self._git("ls-remote", "--", self.source["repo"], *names))
        except CommandFailure as error:
            raise self._unreachable(error) from error
        commits = {name: commit for commit, name in map(str.split, listing.splitlines())}
        for name in names:
            if name in commits:
                return commits[name]
        raise self._no_such_ref()

    def check_out(self, commit: str, tree: Path) -> str:
        """Make `tree` a pristine checkout, reusing the objects that it has, and return the commit's full id."""
        try:
            return retrying(lambda attempt: self._check_out(commit, tree, afresh=attempt == ATTEMPTS))
        except CommandFailure as error:
            raise self._unreachable(error) from error

    def _check_out(self, commit: str, tree: Path, afresh: bool) -> str:
        def git(*arguments: str) -> str:
            return self._git(*arguments, cwd=tree)

        if afresh or not (tree / ".git").is_dir():
            remove(tree)
        tree.mkdir(exist_ok=True)
        for stale in (tree / ".git").rglob("*.lock"):
            stale.unlink()
        git("init", "--quiet")
        git("config", "remote.origin.url", self.source["repo"])
        if not self._has(commit, tree):
            self._fetch(commit, tree)
        if not self._has(commit, tree):
            raise self._no_such_ref()
        git("checkout", "--quiet", "--force", "--detach", commit)
        git("clean", "-ffdxq")
        if self.source["submodules"]:
            git("submodule", "sync", "--recursive")
            skipped = [f"submodule.{name}.update=none" for name in self.source["skip_submodules"]]
            options = [word for setting in skipped for word in ("-c", setting)]
            git(*options, "submodule", "update", "--init", "--recursive", "--force", "--jobs=4")
            git("submodule", "foreach", "--recursive", "git clean -ffdxq")
        return git("rev-parse", "HEAD").strip()

    def _fetch(self, commit: str, tree: Path) -> None:
        whole = len(commit) == FULL_ID_LENGTH
        if whole and not self.source["history"]:
            try:
                self._git("fetch", "--quiet", "--depth=1", "origin", commit, cwd=tree)
                return
            except CommandFailure:
                pass  # Not every server lets a commit be asked for by its id.
        deepen = ["--unshallow"] if (tree / ".git" / "shallow").exists() else []
        branches = "+refs/heads/*:refs/remotes/origin/*"
        self._git("fetch", "--quiet", "--force", "--tags", *deepen, "origin", branches, cwd=tree)
        ref = self.source["ref"]
        if not self._has(commit, tree) and ref.startswith("refs/"):
            self._git("fetch", "--quiet", "origin", ref, cwd=tree)

    def _has(self, commit: str, tree: Path) -> bool:
        try:
            self._git("cat-file", "-e", f"{commit}^{{commit}}", cwd=tree)
        except CommandFailure:
            return False
        return True
