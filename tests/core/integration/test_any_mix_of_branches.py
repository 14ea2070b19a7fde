"""Whatever waits in the queue, the target is only ever at a tree that passed, and every good branch lands."""

import random

import pytest

from tests.rig.waiting import until

# A `bad` file fails it. So do both halves of a pair that clashes, though Git merges them cleanly.
CHECK = """
until [ -e ~/gate ]; do sleep 0.02; done
ls bad-* && exit 1
for left in left-*; do [ -e "right-${left#left-}" ] && exit 1; done
git write-tree >> ~/passed
"""


def random_branches(chance):
    """The file that each commits, and the branch that it cannot land beside."""
    branches = {}
    for number in range(7):
        one, other = f"b{number}", f"b{number}-rival"
        match chance.choice(["good", "good", "bad", "conflicting", "clashing"]):
            case "conflicting":
                branches |= {one: (f"shared-{number}", other), other: (f"shared-{number}", one)}
            case "clashing":
                branches |= {one: (f"left-{number}", other), other: (f"right-{number}", one)}
            case kind:
                branches[one] = f"{kind}-{number}", None
    return branches


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "strategy"), list(enumerate(["merge", "squash"] * 2)))
def test_the_target_moves_only_to_checked_trees_and_each_request_gets_its_due(herd, manager, seed, strategy):
    chance = random.Random(seed)
    branches = random_branches(chance)
    herd.merge_unasked(check=CHECK, strategy=strategy)
    heads = {branch: herd.finished_lead(manager, branch, file, branch).head for branch, (file, _) in branches.items()}
    order = chance.sample(list(branches), len(branches))
    gate_opens_after = chance.choice(order[len(order) // 2 :])
    for branch in order:
        manager.integrate_branch(branch=branch, expected_head=heads[branch])
        if branch == gate_opens_after:
            (herd.root / "gate").touch()

    until(lambda: len(manager.pending()) >= len(branches))
    herd.crash()  # nothing is left over to be concluded again
    messages = {message["id"]: message for message in manager.pending()}  # the last comes again, unacknowledged
    outcomes = {message["branch"]: message["outcome"] for message in messages.values()}
    assert len(messages) == len(outcomes) == len(branches)

    *moves, _start = herd.repo.git("log", "--walk-reflogs", "--format=%T", "main").split()
    assert moves
    assert set(moves) <= set((herd.root / "passed").read_text().split())
    for branch, (file, rival) in branches.items():
        loses = rival and outcomes[rival] == "merged"
        due = "conflict" if loses and "shared" in file else "check_failed" if loses or "bad" in file else "merged"
        assert outcomes[branch] == due, (branch, file)
        assert (herd.repo.has(file) and herd.repo.read(file) == branch) == (due == "merged")
