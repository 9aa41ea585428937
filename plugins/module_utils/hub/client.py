"""Reading from the hub. Nothing is tried twice, since there is always another way to the same bytes."""

import http.client
import urllib.error
import urllib.request
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import IO
from urllib.parse import quote

from .. import wheel_cache
from ..errors import Failure
from ..files import Json
from ..layout import Layout
from ..network import basic_authorization

READER, BUILDER = "reader", "builder"
TIMEOUT_SECONDS = 10


def file_path(file: Json) -> str:
    """The hash is in the path, since wheels for two GPUs can have one name."""
    return f"files/{file['sha256'][:16]}/{file['file']}"


@dataclass(frozen=True)
class Hub:
    url: str
    password: str = field(repr=False)
    user: str = READER

    @contextmanager
    def _get(self, path: str) -> Iterator[IO[bytes]]:
        headers = {"Authorization": basic_authorization(self.user, self.password)}
        # A proxy for the outside does not lead to a private link.
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(
                urllib.request.Request(self.url + quote(path), None, headers), None, TIMEOUT_SECONDS
            ) as got:
                yield got
        except (urllib.error.URLError, http.client.HTTPException, ConnectionError, TimeoutError) as error:
            raise Failure(f"{self.url}{path}: {getattr(error, 'reason', error)}.") from error

    def trouble(self) -> str:
        """Why the hub cannot be used from here, if it cannot."""
        try:
            with self._get(""):
                return ""
        except Failure as failure:
            return failure.cause

    def pull(self, layout: Layout, files: Iterable[Json]) -> Json:
        """Take files into the box's cache. Return the hashes still `lacking`, and the last `trouble`."""
        lacking, trouble = [], ""
        down = self.trouble()
        for file in files:
            try:
                if down:
                    raise Failure(down)
                with self._get(file_path(file)) as source:
                    wheel_cache.add(layout, source, file["file"], file["sha256"])
            except Failure as failure:
                lacking.append(file["sha256"])
                trouble = failure.cause
        return {"lacking": lacking, "trouble": trouble}
