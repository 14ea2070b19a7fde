import json
from collections import defaultdict
from contextlib import suppress

from tests.released.programs import User
from tests.released.stores import answers_of, restore
from tests.rig.waiting import PATIENCE, until
from tests.store.migrating import assert_migration_keeps_everything


def differences(released, current, path=""):
    """Yield each place where `current` lacks a released key or value. More keys, and more rows at the end, may come."""
    if isinstance(released, list) and isinstance(current, list) and released:
        released, current = dict(enumerate(released)), dict(enumerate(current))
    if isinstance(released, dict) and isinstance(current, dict):
        for key, value in released.items():
            if key in current:
                yield from differences(value, current[key], f"{path}/{key}")
            else:
                yield f"{path}/{key} is gone"
    elif released != current:
        yield f"{path} was {released!r}, and is {current!r}"


def test_migrating_a_released_store_keeps_every_value_and_reuses_no_id(release, tmp_path):
    assert_migration_keeps_everything(restore(release, User(tmp_path)))


def test_a_hub_on_a_released_store_answers_and_searches_as_the_release_did(release, tmp_path):
    released = defaultdict(list)
    for name, row in map(json.loads, (release / "answers.jsonl").read_text().splitlines()):
        released[name].append(row)

    def lost():
        return list(differences(released, answers_of(user)))

    restore(release, user := User(tmp_path.resolve()), paused=True)
    with user.hub():
        user.post("/api/events", {"since": len(released["events.events"]), "timeout": PATIENCE})  # the workers run
        with suppress(AssertionError):  # they must first settle what was under way
            until(lambda: not lost())
        assert lost() == []
    log = map(json.loads, (user.home / "hub.log").read_text().splitlines())
    assert [entry for entry in log if entry["level"] == "error"] == []
