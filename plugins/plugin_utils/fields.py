"""Reading values as people write them. A reader takes a value and the name of its place, and cleans or refuses it."""

import difflib
import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NoReturn

from packaging.requirements import InvalidRequirement, Requirement

from ..module_utils.errors import Failure
from ..module_utils.files import Json
from ..module_utils.gpus import parse_arch
from ..module_utils.network import redact

Reader = Callable[[Any, str], Any]
REQUIRED = object()
TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def refuse(value: object, where: str, wanted: str) -> NoReturn:
    raise Failure(f"{where} is {redact(repr(value))[:200]}.", f"It must be {wanted}.")


def nearest(name: str, known: Iterable[str]) -> str:
    names = sorted(known)
    if close := difflib.get_close_matches(name.lower(), names, 1):
        return f"Did you mean {close[0]}?"
    return f"Known: {', '.join(names)}." if len(names) < 20 else "See docs/variables.md."


def text(value: Any, where: str) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float) or "\0" in str(value):
        refuse(value, where, "text; put it in quotes")
    return str(value)


def exact_text(value: Any, where: str) -> str:
    """For text that YAML may have changed by reading it as a number, as 1.10 becomes 1.1."""
    if isinstance(value, float):
        refuse(value, where, "in quotes, or a trailing 0 is lost")
    return text(value, where)


def address(value: Any, where: str) -> str:
    """Credentials are dropped here, and reach a box only through `variables.network`."""
    if (clean := redact(text(value, where).strip())).startswith("-"):
        refuse(value, where, "an address or a path")
    return clean


def flag(value: Any, where: str) -> bool:
    if (word := str(value).strip().lower()) not in TRUTHS:
        refuse(value, where, "true or false")
    return TRUTHS[word]


def number(value: Any, where: str) -> float:
    try:
        if not isinstance(value, bool) and math.isfinite(result := float(value)) and result >= 0:
            return result
    except (TypeError, ValueError):
        pass
    refuse(value, where, "a number, 0 or more")


def positive(value: Any, where: str) -> float:
    return number(value, where) or refuse(value, where, "more than 0")


def whole(value: Any, where: str) -> int:
    if not (result := number(value, where)).is_integer():
        refuse(value, where, "a whole number")
    return int(result)


def matching(pattern: str, wanted: str) -> Reader:
    def read(value: Any, where: str) -> str:
        if not re.fullmatch(pattern, word := exact_text(value, where).strip()):
            refuse(value, where, wanted)
        return word

    return read


def sha256(value: Any, where: str) -> str:
    word = text(value, where).lower().removeprefix("sha256:")
    return str(matching(r"([0-9a-f]{64})?", "64 hexadecimal digits")(word, where))


def choice(*options: str) -> Reader:
    def read(value: Any, where: str) -> str:
        if (word := str(value).strip().lower()) not in options:
            refuse(value, where, f"one of {', '.join(options)}")
        return word

    return read


def arch(value: Any, where: str) -> int:
    try:
        return parse_arch(value)
    except Failure as failure:
        raise Failure(f"{where}: {failure.cause}", failure.fix) from failure


def python_version(value: Any, where: str) -> str:
    # YAML reads 3.10 as 3.1, which no one means.
    word = "3.10" if value == 3.1 else text(value, where).strip().removeprefix("python")
    return str(matching(r"3\.\d\d", "a version such as 3.12")(word, where))


def requirement(value: Any, where: str) -> str:
    try:
        if Requirement(word := text(value, where).strip()).url:
            refuse(value, where, "a name from an index; a wheel at an address goes in a recipe with origin: url")
    except InvalidRequirement:
        refuse(value, where, "a requirement such as numpy>=2")
    return word


def _flat(value: Any) -> list[Any]:
    return [leaf for item in value for leaf in _flat(item)] if isinstance(value, list) else [value]


def list_of(read: Reader) -> Reader:
    """Nested lists are flattened, and one value stands for a list of one."""
    return lambda value, where: [read(item, f"{where}[{index}]") for index, item in enumerate(_flat(value))]


def words(read: Reader, separator: str = r"[,\s]+") -> Reader:
    """A list that may also be written as `a,b` or `[a, b]`, as it is in an INI file or after -e."""

    def read_words(value: Any, where: str) -> list[Any]:
        if isinstance(value, str):
            inner = value.strip()[1:-1] if re.fullmatch(r"\[.*\]", value.strip()) else value
            value = [word.strip().strip("'\"") for word in re.split(separator, inner) if word.strip()]
        return list(dict.fromkeys(list_of(read)(value, where)))

    return read_words


# A comma also separates a requirement's extras and its bounds.
requirements = words(requirement, r",(?![^\[]*\])(?!\s*[<>=!~])")


def as_given(value: Any, where: str) -> Json:
    if not isinstance(value, Mapping):
        refuse(value, where, "a mapping")
    return dict(value)


def mapping_of(read: Reader, key: Reader = text) -> Reader:
    return lambda value, where: {
        key(name, f"a key of {where}"): read(item, f"{where}.{name}") for name, item in as_given(value, where).items()
    }


def record(**fields: tuple[Reader, Any]) -> Reader:
    """A mapping with these fields, each given as its reader and default. A null field takes its default."""

    def read(value: Any, where: str) -> Json:
        given = {name: item for name, item in as_given(value, where).items() if item is not None}
        for name in given.keys() - fields.keys():
            raise Failure(f"{where} has an unknown field, {name}.", nearest(str(name), fields))
        for name in (name for name, (_, default) in fields.items() if default is REQUIRED and name not in given):
            raise Failure(f"{where}.{name} is missing.", "See docs/recipes.md.")
        return {name: field(given.get(name, default), f"{where}.{name}") for name, (field, default) in fields.items()}

    return read


variables = mapping_of(text, matching(r"[A-Za-z_]\w*", "the name of an environment variable"))
apt_names = words(matching(r"[a-z0-9][a-z0-9+.-]+", "the name of an apt package"))
