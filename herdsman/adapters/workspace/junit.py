"""Reads the JUnit XML that a check has written."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from junitparser import Failure, JUnitXml, JUnitXmlError, Skipped, TestCase
from junitparser.junitparser import FinalResult

from herdsman.model.fixed_limits import MIB
from herdsman.model.text import one_line, plain_output, well_formed

_LARGEST_BYTES = 64 * MIB
_NAME_LENGTH = 300


class Case(NamedTuple):
    """How one test went. `place` is its class, suite or file, as its runner names that."""

    place: str
    name: str
    outcome: Literal["passed", "failed", "error", "skipped"]
    message: str = ""


def take_cases(file: Path) -> list[Case] | None:
    """Read a report and delete it. None if there is none that can be read, as when the runner was killed."""
    try:
        if file.is_symlink() or not file.is_file() or file.stat().st_size > _LARGEST_BYTES:
            return None
        report = JUnitXml.fromfile(str(file))
    except (OSError, SyntaxError, ValueError, JUnitXmlError):
        return None
    finally:
        file.unlink(missing_ok=True)
    # Node's runner puts a test that is in no suite at the top.
    return list(_cases([*report.iterchildren(TestCase), *(case for suite in report for case in suite)]))  # type: ignore[no-untyped-call]


def _cases(cases: list[TestCase]) -> Iterator[Case]:
    for case in cases:
        place, name = (one_line(well_formed(each or ""), _NAME_LENGTH) for each in (case.classname, case.name))
        match next(iter(case.result), None):
            case None:
                yield Case(place, name, "passed")
            case Skipped() as result:
                yield Case(place, name, "skipped", _message_of(result))
            case result:
                yield Case(place, name, "failed" if isinstance(result, Failure) else "error", _message_of(result))


def _message_of(result: FinalResult) -> str:
    first_line = plain_output(result.message or result.text or "").strip().partition("\n")[0]
    return one_line(first_line, _NAME_LENGTH)
