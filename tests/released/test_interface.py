import pickle
import re

import pytest

import herdsman
from tests.released.interface import PACKAGE, PARTS, breaking_changes, from_text


@pytest.mark.parametrize("part", PARTS, ids=lambda part: part.__name__)
def test_nothing_released_is_gone_changed_or_newly_required(release, part):
    released = from_text((release / f"{part.__name__}.txt").read_text())
    changes = breaking_changes(released, dict(part()))
    assert released
    assert not changes, "\n".join(changes)


@pytest.mark.parametrize(
    ("before", "after", "breaks"),
    [
        ("say\nsay to: string", "say\nsay to: string; null\nsay loud: switch", False),
        ("say", "say\nask\nask text: required", False),
        ("say\nsay to: string; required", "say\nsay to: string; default null", False),
        ("say: id?", "say: id", False),
        ("say: id", "say: id?", True),
        ("say\nsay to: string", "say", True),
        ("say\nsay to: default 1", "say\nsay to: default 2", True),
        ("say\nsay to: string", "say\nsay to: string; required", True),
        ("say", "say\nsay to: string; required", True),
    ],
)
def test_only_a_loss_or_a_new_requirement_counts_as_breaking(before, after, breaks):
    assert bool(breaking_changes(from_text(before), from_text(after))) is breaks


def test_the_hubs_source_names_every_released_event_type(release):
    """The command line and the declarations are left out, because they record no events."""
    files = set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("cli/**/*.py")) - {PACKAGE / "model/api/events.py"}
    source = "".join(file.read_text() for file in files)
    named = set(re.findall(r'"(\w+\.\w+)"', re.sub(r"\blog\.\w+\(\s*\S+", "", source)))
    assert set((release / "events.txt").read_text().split()) - named == set()


def test_an_error_pickled_by_the_release_loads(release):
    error = pickle.loads((release / "error.pickle").read_bytes())
    assert type(error) is herdsman.HerdsmanError
    assert error.code is herdsman.Code.NOT_FOUND
    assert error.message == str(error) == "There is no such branch."
