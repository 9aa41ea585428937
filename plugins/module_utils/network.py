"""How a box reaches the outside: index, proxies, credentials and downloads.

Addresses travel and are recorded without their credentials. `Network.secrets` maps each such address to the whole one.
"""

import base64
import configparser
import http.client
import os
import re
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, TypeVar, cast
from urllib.parse import unquote, urlsplit

from .errors import Failure
from .files import copy_hashing, replacing, sha256_of

T = TypeVar("T")

ATTEMPTS = 3
PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")
INHERITED = (*PROXY_VARIABLES, *(name.upper() for name in PROXY_VARIABLES), "SSL_CERT_FILE", "SSL_CERT_DIR")
SYSTEM_CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"
USERINFO = re.compile(r"\b((?:https?|grpcs?|socks5h?)://)[^/\s]+@")
QUERY = re.compile(r"\b(https?://[^\s?\"']+)\?[^\s\"'`)]+")


def redact(text: str) -> str:
    """Drop the user, password and query of every address in `text`."""
    return QUERY.sub(r"\1", USERINFO.sub(r"\1", text))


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


@dataclass
class Network:
    index_url: str = ""
    wheelhouse: str = ""
    env: dict[str, str] = field(default_factory=dict)
    secrets: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.index_url:
            # uv does not read pip's settings, and an owner's mirror is most often named there.
            settings = configparser.ConfigParser(interpolation=None, strict=False)
            settings.read("/etc/pip.conf")
            if whole := settings.get("global", "index-url", fallback=""):
                self.index_url = redact(whole)
                self.secrets = {self.index_url: whole, **self.secrets}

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
        return variables

    def download(self, url: str, target: Path, accepted: Collection[str], mode: int = 0o644) -> str:
        """Make `target` hold the bytes at `url`, if their sha256 is one of `accepted`, and return it."""
        if target.is_file() and (present := sha256_of(target)) in accepted:
            return present
        return retrying(lambda _: self._download_once(url, target, accepted, mode))

    def _download_once(self, url: str, target: Path, accepted: Collection[str], mode: int) -> str:
        fix = "Check the address, and the box's network and proxy settings."
        try:
            with self._open(url) as source, replacing(target, mode) as stream:
                seen = copy_hashing(source, stream)
                if getattr(source, "length", 0):
                    raise Failure(f"The download of {redact(url)} was cut short.", fix)
                check_hash(redact(url), seen, accepted)
        except urllib.error.HTTPError as error:
            kind = Failure if error.code >= 500 or error.code == 429 else Refused
            raise kind(f"{redact(url)} answered {error.code} {error.reason}.", fix) from error
        except (urllib.error.URLError, http.client.HTTPException, ConnectionError, TimeoutError) as error:
            raise Failure(f"Could not download {redact(url)}: {error}.", fix) from error
        return seen

    def _open(self, url: str) -> IO[bytes]:
        parts = urlsplit(self.whole(url))
        request = urllib.request.Request(parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl())
        if parts.username:
            authorization = basic_authorization(unquote(parts.username), unquote(parts.password or ""))
            request.add_unredirected_header("Authorization", authorization)
        # urllib takes its proxies and certificates from the environment alone.
        os.environ.update(self.variables())
        return cast(IO[bytes], urllib.request.build_opener().open(request, timeout=120))


def check_hash(what: str, seen: str, accepted: Collection[str]) -> None:
    if not accepted:
        raise Refused(f"{what} has no sha256. The file has {seen}.", "If you trust it, give that as its sha256.")
    if seen not in accepted:
        raise Refused(
            f"{what} has sha256 {seen}, not {' or '.join(accepted)}.",
            "Find out why the file changed before you accept the new hash.",
        )
