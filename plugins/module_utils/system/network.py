"""How a box reaches the outside: index, proxies, credentials and downloads.

Addresses travel and are recorded without their credentials. `Network.secrets` maps each such address to the whole one.
"""

import base64
import configparser
import os
import re
import shutil
import tempfile
import time
import tomllib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote, unquote, urlsplit

from ..model.errors import Failure
from ..model.text import USERINFO, redact
from .files import replacing, sha256_of
from .processes import CommandFailure, run

T = TypeVar("T")

ATTEMPTS = 3
PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")
INHERITED = (*PROXY_VARIABLES, *(name.upper() for name in PROXY_VARIABLES), "SSL_CERT_FILE", "SSL_CERT_DIR")
SYSTEM_CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"
PIP_SETTINGS, UV_SETTINGS = Path("/etc/pip.conf"), Path("/etc/uv/uv.toml")
CURL = (
    *("curl", "--disable", "--config", "-", "--silent", "--show-error", "--fail", "--globoff", "--netrc-optional"),
    *("--location", "--proto-redir", "=http,https", "--user-agent", "gb10.wheels"),
    # curl waits as long as a busy server asks it to.
    *("--retry", "2", "--retry-max-time", "600", "--connect-timeout", "60"),
    *("--speed-limit", "1", "--speed-time", "120"),
)
# Exit statuses of curl.
HTTP_ERROR, NO_RANGES, TOO_LARGE, NOT_INSTALLED = 22, 33, 63, 127


def origin_of(url: str) -> str:
    parts = urlsplit(redact(url))
    return f"{parts.scheme}://{parts.netloc}/"


def basic_authorization(user: str, password: str) -> str:
    return f"Basic {base64.b64encode(f'{user}:{password}'.encode()).decode()}"


def file_name_of(url: str) -> str:
    return unquote(urlsplit(url).path.rpartition("/")[2])


class Refused(Failure):
    """An answer that asking again will not change."""


def retrying(work: Callable[[int], T]) -> T:
    """Call `work` with the number of the attempt, until it ends well or the attempts run out."""
    for attempt in range(1, ATTEMPTS):
        try:
            return work(attempt)
        except Refused:
            raise
        except Failure:
            time.sleep(2 * attempt)
    return work(ATTEMPTS)


def _indexes_of_the_box() -> Iterator[tuple[str, bool]]:
    pip = configparser.ConfigParser(interpolation=None, strict=False)
    pip.read(PIP_SETTINGS)
    if url := pip.get("global", "index-url", fallback=""):
        yield url, True
    # uv itself tells what is wrong with its file.
    with suppress(OSError, ValueError):
        uv = tomllib.loads(UV_SETTINGS.read_text())
        yield from ((index.get("url", ""), index.get("default", False)) for index in uv.get("index", []))
        yield from ((table["index-url"], True) for table in (uv, uv.get("pip", {})) if "index-url" in table)


@dataclass
class Network:
    index_url: str = ""
    wheelhouse: str = ""
    env: dict[str, str] = field(default_factory=dict)
    secrets: dict[str, str] = field(default_factory=dict)
    offline: bool = False

    def __post_init__(self) -> None:
        """pip, uv and our downloads each get what the box's settings tell only one of them."""
        for whole, is_default in _indexes_of_the_box():
            self.secrets = {redact(whole): whole, **self.secrets}
            self.index_url = self.index_url or (redact(whole) if is_default else "")

    def check_online(self, wanted: str) -> None:
        if self.offline:
            raise Refused(
                f"gb10_offline is set, and this box lacks {wanted}.",
                "Unset it for one run, or supply that in another way, such as gb10_wheelhouse or gb10_apt_skip.",
            )

    def whole(self, url: str) -> str:
        """Put back an address's credentials, or those of another address on the same server."""
        if url in self.secrets:
            return self.secrets[url]
        for known in self.secrets.values():
            if origin_of(known) == origin_of(url) and (userinfo := USERINFO.match(known)):
                return userinfo[0] + url.partition("://")[2]
        return url

    def variables(self) -> dict[str, str]:
        """The proxy and certificate settings: all that a build inherits from outside."""
        inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
        return {**inherited, **{name: self.secrets.get(value, value) for name, value in self.env.items()}}

    def pip_variables(self) -> dict[str, str]:
        variables = self.variables()
        variables["PIP_CERT"] = variables.get("SSL_CERT_FILE", SYSTEM_CERTIFICATES)
        if self.wheelhouse:
            variables |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": Path(self.wheelhouse).as_uri()}
        elif self.index_url:
            variables["PIP_INDEX_URL"] = self.whole(self.index_url)
            if self.index_url.startswith("http://"):
                variables["PIP_TRUSTED_HOST"] = urlsplit(self.index_url).netloc
        return variables

    def download(
        self, url: str, target: Path, accepted: Collection[str], mode: int = 0o644, lasting: bool = True
    ) -> str:
        """Make `target` hold the bytes at `url`, if their sha256 is one of `accepted`, and return it."""
        if target.is_file() and (present := sha256_of(target)) in accepted:
            return present
        with replacing(target, mode, lasting=lasting) as stream:
            self.fetch(url, Path(stream.name))
            check_hash(redact(url), seen := sha256_of(Path(stream.name)), accepted)
        return seen

    def fetch(self, url: str, target: Path, *options: str) -> None:
        """Whatever is at `url`. The `options` are curl's."""
        if not url.startswith("file://"):
            self.check_online(redact(url))
        retrying(lambda _: self._transfer(url, target, options or ("--continue-at", "-")))

    def tail(self, url: str, size: int) -> bytes:
        """The last bytes of a file. A server that would send a longer one whole is refused."""
        with tempfile.NamedTemporaryFile() as stream:
            self.fetch(url, Path(stream.name), "--range", f"-{size}", "--max-filesize", str(size))
            stream.seek(max(0, stream.seek(0, os.SEEK_END) - size))
            return stream.read()

    def _transfer(self, url: str, partial: Path, options: Sequence[str]) -> None:
        fix, variables = "Check the address, and the box's network and proxy settings.", self.variables()
        # curl reads this one in lower case alone.
        variables.setdefault("http_proxy", variables.get("HTTP_PROXY", ""))
        try:
            if url.startswith("file://"):
                shutil.copyfile(unquote(urlsplit(url).path), partial)
            else:
                # On its input, since any user can read a command line.
                address = quote(self.whole(url), safe="%/:@?&=+,;$!*'()[]#~")
                run([*CURL, *options, "--output", partial], variables, stdin=f'url = "{address}"\n')
        except FileNotFoundError as error:
            raise Refused(f"There is no file at {url}.", "Check the address.") from error
        except CommandFailure as error:
            said = re.sub(r"^curl: \(\d+\) ", "", error.detail.splitlines()[-1]) if error.detail else error.cause
            if error.status in (HTTP_ERROR, TOO_LARGE):
                raise Refused(f"{redact(url)} answered {said.rpartition('error: ')[2]}.", fix) from error
            if error.status == NOT_INSTALLED:
                raise Refused(f"Downloading {redact(url)} needs curl.", "Install it.") from error
            if error.status == NO_RANGES:
                partial.write_bytes(b"")
            raise Failure(f"Could not download {redact(url)}: {said}.", fix) from error


def check_hash(what: str, seen: str, accepted: Collection[str]) -> None:
    if not accepted:
        raise Refused(f"{what} has no sha256. The file has {seen}.", "If you trust it, give that as its sha256.")
    if seen not in accepted:
        raise Refused(
            f"{what} has sha256 {seen}, not {' or '.join(accepted)}.",
            "Find out why the file changed before you accept the new hash.",
        )
