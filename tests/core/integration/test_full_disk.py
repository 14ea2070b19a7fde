import subprocess

import pytest

from tests.rig.waiting import until

pytestmark = pytest.mark.slow


@pytest.fixture
def small_disk(herd):
    """The hub's scratch worktrees are on a disk of 4 MiB."""
    (disk := herd.home.scratch).mkdir(exist_ok=True)
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.parametrize("left", [0, 2_000_000], ids=["no room for the worktree", "no room for the check"])
def test_a_full_disk_blames_no_branch_and_its_merge_goes_on_later(herd, manager, lead, request_merge, small_disk, left):
    herd.merge_unasked(check="test ! -e work.txt || head -c 3000000 /dev/zero > build || { rm build; exit 1; }")
    (small_disk / "filler").write_bytes(bytes(4 * 2**20 - left))
    request_merge(lead)
    assert "is full" in until(lambda: herd.events("hub.held_up"))[0]["reason"]
    (small_disk / "filler").unlink()
    assert manager.receive("integration")["outcome"] == "merged"
