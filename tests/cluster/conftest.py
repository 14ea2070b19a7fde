from contextlib import closing

import pytest

from tests.rig.cluster import Cluster
from tests.rig.waiting import until

PATIENCE = 10


@pytest.fixture
def cluster(tmp_path):
    """Of this test's own, with no machine yet."""
    with closing(Cluster(tmp_path.resolve() / "cluster")) as cluster:
        yield cluster


@pytest.fixture
def cluster_settings(cluster):
    return cluster.settings(patience=PATIENCE)


@pytest.fixture
def two(cluster):
    """Machines, with one slot each."""
    return [worker.ready() for worker in [cluster.add("north"), cluster.add("south")]]


def wait_for_reason(herd, session, words):
    def has_it():
        return words in (
            next(row for row in herd.ask("status")["sessions"] if row["session"] == session)["reason"] or ""
        )

    until(has_it)


def merge(manager, lead):
    manager.integrate_branch(branch=lead.branch, expected_head=lead.folder.head())
    return manager.receive("integration", branch=lead.branch, outcome="merged")


def next_launch(herd, lead):
    again = herd.launch_of(lead.id)
    again.branch = lead.branch
    return again
