import re
from pathlib import Path

import pytest
import yaml
from ansible_collections.gb10.wheels.plugins.module_utils.diagnosis import lines
from ansible_collections.gb10.wheels.plugins.module_utils.diagnosis.api import diagnose_text
from ansible_collections.gb10.wheels.plugins.module_utils.diagnosis.pattern import LinePattern
from ansible_collections.gb10.wheels.plugins.module_utils.diagnosis.table import SIGNATURES

EXAMPLES = yaml.safe_load(Path(__file__).with_name("examples.yml").read_text())
REPORTS = yaml.safe_load(Path(__file__).with_name("reports.yml").read_text())


def test_each_signature_has_its_own_id_and_an_example():
    assert sorted(signature.id for signature in SIGNATURES) == sorted(EXAMPLES)


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_has_its_cause_and_no_other(name):
    heading = "-- The source is in /src/Paddle/\n" if name.startswith("paddle_") else ""
    for line in EXAMPLES[name]:
        assert [(cause.id, cause.line) for cause in diagnose_text(heading + line).causes] == [(name, line.strip())]


@pytest.mark.parametrize("name", EXAMPLES)
def test_paddle_is_named_only_for_its_own_log(name):
    for line in (line for line in EXAMPLES[name] if not re.search("(?i)paddle|memory efficient attention", line)):
        causes = diagnose_text(f"Successfully installed paddleocr-3.0\n{line}").causes
        assert "paddle" not in "".join(cause.id + cause.cause + cause.fix for cause in causes).lower()


@pytest.mark.parametrize("report", [*REPORTS["first"], *REPORTS["second"]], ids=lambda report: report["report"][19:])
def test_an_owners_report(report):
    diagnosis = diagnose_text(report["log"])
    assert diagnosis.shows_failure
    assert next((cause.id for cause in diagnosis.causes), None) == report["cause"]


def test_each_pattern_can_be_searched_for_and_fills_its_texts():
    for signature in SIGNATURES:
        for source in signature.patterns:
            assert len(LinePattern(source).needle) >= 2, source
            groups = dict.fromkeys(re.compile(source).groupindex, "value")
            assert "{" not in (signature.cause + signature.fix).format_map(groups), source
    for source in lines.ERRORS + lines.PASSING_ERRORS + lines.ECHOES + lines.RECOVERIES:
        assert len(LinePattern(source).needle) >= 2, source


@pytest.mark.parametrize(
    ("source", "needle", "matching", "ruled_out"),
    [
        (r"^ab c\.d$", "ab c.d", "ab c.d", "ab c"),
        (r"colou?r x* y+z{0,2}", "colo", "color  y", "color"),
        (r"ab(?:c|(d\)))?[(\]|]\d", "ab", "ab|1", "ac"),
        (r"no (?:file|(?P<x>big|small) one)", "no ", "no small one", "no small"),
        (r"no (?!way)(?i:file)", "no ", "no FILE", "file"),
    ],
)
def test_a_block_is_skipped_only_if_it_cannot_match(source, needle, matching, ruled_out):
    pattern = LinePattern(source)
    assert pattern.needle == needle
    assert pattern.search(matching)
    assert pattern.is_possible(matching.encode())
    assert not pattern.is_possible(ruled_out.encode())


def test_a_bare_alternative_is_refused_since_the_scan_would_miss_one_side():
    with pytest.raises(ValueError, match="alternative"):
        LinePattern("one|two")


def test_the_cause_names_what_the_line_names():
    (cause,) = diagnose_text("a.c:1:10: fatal error: sys/x.h: No such file or directory").causes
    assert cause.cause == "The compiler did not find sys/x.h."
