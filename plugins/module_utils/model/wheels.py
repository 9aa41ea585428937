"""Wheels by hash: where they are found, and the locks that name them."""

import base64
from dataclasses import dataclass

from .kinds import Address, Sha256


@dataclass(frozen=True)
class File:
    file: str
    sha256: str


@dataclass(frozen=True)
class Wheel(File):
    name: str


@dataclass(frozen=True)
class Release:
    version: str
    # Of a stored wheel, since two builds can have one version.
    sha256: str = ""

    @classmethod
    def of(cls, wheel: File) -> "Release":
        return cls(wheel.file.split("-")[1], wheel.sha256)


@dataclass(frozen=True)
class Dependency(Wheel):
    """The one file of a locked package that suits a box."""

    version: str
    url: str = ""


@dataclass(frozen=True)
class Link:
    url: Address
    sha256: Sha256 = ""


@dataclass(frozen=True)
class Index:
    requirements: tuple[str, ...] = ()
    url: Address = ""
    prereleases: bool = False
    same_version: bool = False


@dataclass(frozen=True)
class Package:
    """Each box takes one of the files from its own index, by hash."""

    name: str
    version: str
    files: tuple[File, ...]
    # The address of its one file, if that is in an index that the requirements name.
    url: str = ""


@dataclass(frozen=True)
class Lock:
    """Our stored wheels, and the index's packages that go with them."""

    id: str
    wheels: tuple[Wheel, ...]
    packages: tuple[Package, ...]

    @property
    def releases(self) -> dict[str, Release]:
        stored = {wheel.name: Release.of(wheel) for wheel in self.wheels}
        return {package.name: Release(package.version) for package in self.packages} | stored


def record_hash(digest: bytes) -> str:
    """As a wheel's RECORD states it."""
    return f"sha256={base64.urlsafe_b64encode(digest).decode().rstrip('=')}"
