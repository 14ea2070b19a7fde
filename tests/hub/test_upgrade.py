import sqlite3
import stat
from contextlib import closing
from pathlib import Path
from unittest import mock

import pytest

from herdsman import __version__
from herdsman.settings.home import write_private
from herdsman.store.engine import REVISION, open_engine
from tests.rig.herd import outcome_of, posing_as
from tests.rig.waiting import is_running, refused


@pytest.fixture
def version(cold_herd):
    """The file from which a hub that is started with `posing_as` reads its version."""
    (file := cold_herd.root / "version").write_text(__version__)
    return file


@pytest.mark.slow
def test_commands_replace_an_older_hub_once_and_its_work_and_its_run_go_on(cold_herd, version):
    herd = cold_herd
    herd.start_hub(posing_as(version))
    run = herd.spawn("run", "Greet.")
    (manager := herd.launch_of()).receive("operator")
    herd.wait_status(manager, "thinking")
    write_private(version, "0.0.9")
    assert "version 0.0.9" in herd.shell("hub", "status").stdout

    commands = [herd.spawn("status") for _ in range(3)]
    assert "".join(outcome_of(command).stderr for command in commands).count("Replacing the hub") == 1
    assert (herd.ask("hub_status")["version"], is_running(manager.pid)) == (__version__, False)
    (again := herd.launch_of()).receive("operator", redelivered="true")
    again.finish("Hello.")
    assert outcome_of(run).stdout == "Hello.\n"


@pytest.mark.parametrize(
    ("posed", "flags", "variables"),
    [("0.10.0", [], {}), ("0.0.9", ["--foreground"], {}), ("0.0.9", [], {"HERDSMAN_MARK": "a check"})],
    ids=["a newer one", "one that a service manager runs", "one that runs this command"],
)
def test_a_hub_that_is_not_ours_to_replace_stays(cold_herd, version, posed, flags, variables):
    version.write_text(posed)
    cold_herd.start_hub(posing_as(version, *flags))
    cold_herd.cli("status", env=variables)
    assert cold_herd.ask("hub_status")["version"] == posed


@pytest.fixture
def old_store(cold_herd):
    """Of the first format, with its rows still in the log, as a killed hub leaves them."""
    with mock.patch("herdsman.store.engine.REVISION", "0001"):
        open_engine(cold_herd.home.database)
    with closing(sqlite3.connect(cold_herd.home.database)) as store:
        store.executescript((Path(__file__).parent.parent / "store/rows_0001.sql").read_text())
        yield store


def test_a_store_is_backed_up_whole_before_a_migration_and_only_then(cold_herd, old_store):
    before = list(old_store.iterdump())
    for _ in range(2):
        open_engine(cold_herd.home.database)
    (backup,) = (cold_herd.home.path / "backups").iterdir()
    with closing(sqlite3.connect(backup)) as copy:
        assert list(copy.iterdump()) == before
    assert (backup.name, stat.S_IMODE(backup.stat().st_mode)) == ("herdsman-0001.db", 0o600)
    assert old_store.execute("SELECT * FROM alembic_version").fetchall() == [(REVISION,)]


def test_a_store_that_cannot_be_backed_up_is_not_migrated(cold_herd, old_store):
    (cold_herd.home.path / "backups").touch()
    with refused("unavailable", "backup", "left as it is"):
        open_engine(cold_herd.home.database)
    assert old_store.execute("SELECT * FROM alembic_version").fetchall() == [("0001",)]
