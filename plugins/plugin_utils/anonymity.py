"""Removing from text whatever could identify an owner or open a door: words that we know, and shapes that we suspect."""

import base64
import ipaddress
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import parse_qsl, quote, unquote

SECRET_NAME = r"pass(?:word|wd|phrase|\b|_)|secret|token|credential|authorization|cookie|(?<![a-z])(?:api)?key(?![a-z])"
# These identify no one, and a log without them is hard to read.
COMMON_WORDS = frozenset(("root", "localhost", "nvidia", "ubuntu", "debian", "gb10", "cuda", "build", "local", "none"))
# A shorter secret is looked for only as a whole word.
SHORTEST_INSIDE_A_WORD = 6
URL = re.compile(r"\b[a-z][a-z0-9+]*://[^\s\"'`<>]+", re.IGNORECASE)
ARCHIVE = re.compile(r"/([\w.+%-]+\.(?:whl|zip|deb|tgz|tar\.\w+))(?:[?#].*)?$")
DOMAINS = "com|net|org|edu|gov|io|ai|dev|app|cloud|local|lan|home|internal|corp|localdomain|arpa|example|test|[a-z]{2}"
# Two letters that end a file's name far more often than a host's.
FILE_ENDINGS = "cc|cu|py|so|sh|md|in|gz|xz|rs|go|td|mk|pb|ll|bc|pc|hh|js|pl|am|ac|ld|lo|la|ii|id|os|re|np|tf|nn"
SHAPES = (
    (r"(?s)-----BEGIN [A-Z ]*KEY-----.*?(?:-----END [A-Z ]*KEY-----|\Z)", "<secret>"),
    (r"(?i)\b(Bearer|Basic) +[\w.~+/=-]{8,}", r"\1 <secret>"),
    (rf"""(?i)((?:{SECRET_NAME})[\w-]{{0,40}}["']?(?: ?[=:](?!:) *))(?:"[^"\n]*"|'[^'\n]*'|\S+)""", r"\1<secret>"),
    (rf"(?i)(--[\w-]{{0,40}}(?:{SECRET_NAME})[\w-]{{0,40}} +)\S+", r"\1<secret>"),
    (r"\b(?:hf_|gh[pousr]_|github_pat_|glpat-|nvapi-|pypi-|sk-|xox[a-z]-|AKIA|eyJ)[\w.-]{16,}", "<secret>"),
    (r"(?i)\b(serial(?:[ _-]?(?:number|no\.?))? *[=:] *|s/n[ :] *)\S+", r"\1<serial>"),
    (r"(?i)(?<![0-9a-f])[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", "<serial>"),
    (r"(?i)\b[0-9a-f]{2}(?:[:-][0-9a-f]{2}){5}\b(?!:[0-9a-f])", "<address>"),
    (r"(?<![\w.+-])[\w.+-]+@[a-zA-Z0-9][\w-]*(?:\.[\w-]+)*(?![\w@])", "<user>@<host>"),
    (r"(/(?:home|Users|media)/)[^/\s:\"']+", r"\1<user>"),
    (
        r"(?i)\b((?:resolve host(?:name)?:?|resolve proxy:|connect to host|connect to(?= \S+ port)) |host=')[\w.-]+",
        r"\1<host>",
    ),
    (rf"(?i)(?<![\w.-])(?:[a-z0-9][\w-]*\.)+(?!(?:{FILE_ENDINGS})\b)(?:{DOMAINS})(?![\w(-]|\.\w)", "<host>"),
)
IPV4 = re.compile(r"(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)")
IPV6 = re.compile(r"(?<![\w:])[0-9a-f]{0,4}(?::[0-9a-f]{0,4}){2,7}(?![\w])(?:%\w+)?", re.IGNORECASE)
COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Anonymiser:
    """`words` maps each word that must go to what stands for it. `versions` look like addresses, and stay."""

    def __init__(self, words: Mapping[str, str], secrets: Iterable[str] = (), versions: Collection[str] = ()) -> None:
        self._words = {word.lower(): mark for word, mark in words.items() if word.lower() not in {"", *COMMON_WORDS}}
        self._names = _any_of(self._words, lambda _: True)
        self._secrets = _any_of(filter(None, secrets), lambda word: len(word) < SHORTEST_INSIDE_A_WORD)
        self._versions = versions

    def __call__(self, text: str) -> str:
        text = URL.sub(_without_address, COLOUR.sub("", text))
        text = self._secrets.sub("<secret>", text)
        # A known name first where it is a whole name, so that a box keeps its number; then where it is part of one.
        text = re.sub(r"[\w.@-]*[\w]", lambda match: self._words.get(match[0].lower(), match[0]), text)
        for shape, mark in SHAPES:
            text = re.sub(shape, mark, text)
        text = IPV6.sub(self._without_ip, IPV4.sub(self._without_ip, text))
        return self._names.sub(lambda match: self._words.get(match[0].lower(), "<name>"), text)

    def _without_ip(self, match: re.Match[str]) -> str:
        try:
            ipaddress.ip_address(match[0].removesuffix(":") if not match[0].endswith("::") else match[0])
        except ValueError:
            return match[0]
        return match[0] if match[0] in self._versions or not re.search(r"\d", match[0]) else "<address>"


def _any_of(words: Iterable[str], whole: Callable[[str], bool]) -> re.Pattern[str]:
    longest_first = sorted(set(words), key=len, reverse=True)
    forms = [rf"(?<![^\W_]){re.escape(word)}(?![^\W_])" if whole(word) else re.escape(word) for word in longest_first]
    return re.compile("|".join(forms) or "(?!)", re.IGNORECASE)


def _without_address(match: re.Match[str]) -> str:
    """A path can name its owner as well as a host can. Only an archive's name is worth keeping."""
    archive = ARCHIVE.search(match[0])
    return f"<url>/{archive[1]}" if archive else "<url>"


def words_in(name: str, value: Any) -> Iterator[tuple[str, str]]:
    """The secrets, users and hosts that a variable holds, each with its kind."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from words_in(name if re.search(SECRET_NAME, name, re.IGNORECASE) else key, item)
    elif isinstance(value, list):
        for item in value:
            yield from words_in(name, item)
    elif isinstance(value, str | int) and not isinstance(value, bool):
        if re.search(SECRET_NAME, name, re.IGNORECASE):
            yield from _secret(str(value))
        for address in URL.findall(str(value)):
            yield from _parts_of(address)


def _parts_of(address: str) -> Iterator[tuple[str, str]]:
    rest, _, query = address.partition("://")[2].partition("?")
    login, _, place = rest.rpartition("@")
    yield "host", re.split("[:/]", place)[0]
    user, _, password = login.partition(":")
    yield "user", unquote(user)
    for secret in (password, unquote(password), *(value for _, value in parse_qsl(query))):
        yield from _secret(secret)
    if login:
        yield "secret", base64.b64encode(f"{unquote(user)}:{unquote(password)}".encode()).decode()


def _secret(value: str) -> Iterator[tuple[str, str]]:
    for form in (quote(value, safe=""), *value.splitlines()):
        yield "secret", form.strip()
