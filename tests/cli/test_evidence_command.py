"""The person attaches files, and reads evidence."""

from base64 import b64decode

import pytest

from herdsman.client.attachments import attaching
from herdsman.model.fixed_limits import ATTACHMENT_BYTES
from tests.rig.herd import outcome_of
from tests.rig.images import png
from tests.rig.waiting import refused

pytestmark = pytest.mark.slow

NOTES = "\ufeffcafé\r\n\x1b]0;title\x07end".encode()


@pytest.fixture
def files(herd):
    """An image and a text, outside the repository."""
    (image := herd.root / "écran 1.png").write_bytes(png(300))
    (notes := herd.root / "notes.txt").write_bytes(NOTES)
    return image, notes


def test_files_go_with_a_goal_a_task_and_a_message_and_their_refs_are_shown(herd, files):
    run = herd.spawn("run", "Match it.", "--attach", "../écran 1.png", "--attach", files[1])
    manager = herd.launch_of()
    assert manager.receive("operator")["evidence"] == "e1 e2"
    assert manager.read_evidence(ref="e2")["text"] == NOTES.decode()
    manager.finish("Seen.")
    assert outcome_of(run).returncode == 0

    lead = herd.launch_of(herd.cli("start", "lead", "Look.", "--attach", files[0])["session"])
    assert lead.receive("operator")["evidence"] == "e3"
    herd.cli("say", "manager", "And this.", "--attach", files[1])
    assert manager.receive("operator")["evidence"] == "e4"

    assert "[you] with evidence e1 e2\n  Match it." in herd.shell("log", "manager").stdout
    assert "e1 e2" in herd.shell("messages").stdout
    assert [row["evidence"] for row in herd.cli("messages")["messages"]] == ["e1 e2", "e3", "e4"]
    assert herd.shell("evidence").stdout.splitlines()[1].endswith(f"{len(png(300))}  ../écran 1.png")
    assert [row["ref"] for row in herd.cli("evidence", "--limit", "2")["evidence"]] == ["e3", "e4"]


def test_a_goal_that_waits_is_sent_again_only_with_other_files(herd, manager, files):
    for file in (files[0], files[0], files[1]):
        herd.ask("run", goal="Match it.", folder=str(herd.repo.path), **attaching([file]))
    assert [message["evidence"] for message in manager.pending()] == ["e1", "e2"]


def test_a_new_conversation_is_told_of_the_files_of_its_task(herd, manager):
    lead = herd.lead(manager, files=["README.md"])
    herd.let_wait(lead)
    herd.forgetful = True
    herd.crash()
    manager.resume_work(branch="work", instruction="Go on.")
    (lead := herd.launch_of(lead.id)).receive("instruction")
    assert "It came with the evidence e1." in lead.prompts[0]


@pytest.mark.parametrize(
    ("command", "code", "words"),
    [
        (["run", "Go.", "--attach", "absent.png"], "not_found", "absent.png"),
        (["start", "lead", "Go.", "--attach", ".git"], "invalid_argument", "folder"),
        (["run", "Go.", "--attach", "README.md", "--attach", "film.mov"], "too_large", "film.mov"),
        (["run", "--attach", "README.md"], "invalid_argument", "need a goal"),
        (["start", "lead", "--attach", "README.md"], "invalid_argument", "need a goal"),
        (["evidence", "e9"], "not_found", "e9"),
        (["evidence", "screen.png"], "not_found", "screen.png"),
        (["evidence", "--output", "screen.png"], "invalid_argument", "REF"),
    ],
)
def test_a_mistake_is_named_and_nothing_starts(herd, command, code, words):
    (herd.repo.path / "film.mov").write_bytes(bytes(ATTACHMENT_BYTES))
    with refused(code, words):
        herd.cli(*command)
    assert herd.ask("status", all=True)["sessions"] == herd.ask("list_evidence")["evidence"] == []


def test_a_terminal_gets_only_safe_text_and_a_file_gets_the_exact_bytes(herd, manager, files, terminal):
    herd.cli("say", manager.id, "Look.", "--attach", files[0], "--attach", files[1])
    refusal = outcome_of(herd.spawn("evidence", "e1", stdout=terminal.theirs))
    assert refusal.returncode == 1
    assert "image/png. Save it with `herdsman evidence e1 --output FILE`" in refusal.stderr
    outcome_of(herd.spawn("evidence", "e2", stdout=terminal.theirs))
    terminal.wait_for("\\x1b]0;title\\x07end")
    assert terminal.screen.startswith("\ufeffcafé")

    copy = herd.root / "copy"
    for ref, file in zip(("e1", "e2"), files, strict=True):
        with copy.open("wb") as redirected:
            outcome_of(herd.spawn("evidence", ref, stdout=redirected))
        assert copy.read_bytes() == file.read_bytes()
    with refused("conflict", "is there already"):
        herd.cli("evidence", "e1", "--output", copy)
    herd.cli("evidence", "e1", "--output", copy := herd.root / "new")
    assert copy.read_bytes() == b64decode(herd.cli("evidence", "e1")["base64"]) == png(300)


def test_a_session_saves_only_the_evidence_that_it_holds(herd, manager, files):
    herd.cli("say", manager.id, "Look.", "--attach", files[0])
    herd.cli("evidence", "e1", "--output", "copy.png", env={"HERDSMAN_TOKEN": manager.token})
    assert (herd.repo.path / "copy.png").read_bytes() == png(300)

    stranger = {"HERDSMAN_TOKEN": herd.join("lead").token}
    for command in (["evidence", "e1"], ["evidence"]):
        with refused("denied"):
            herd.cli(*command, env=stranger)
