import pytest

from tests.rig.repo import Repo
from tests.rig.waiting import refused

pytestmark = pytest.mark.slow
MARKERS = "<" * 7 + " ours\na\n=======\nb\n" + ">" * 7 + " theirs\n"


def commit_all(lead):
    lead.folder.git("add", "--all")
    lead.folder.git("commit", "--quiet", "--message", "Work")
    lead.finish()
    return lead.folder.head()


def warnings_in(text):
    return {line.rpartition(": ")[2]: line for line in text.splitlines() if line.startswith("Warning: ")}


def add_submodule(herd):
    herd.repo.git("config", "--global", "protocol.file.allow", "always")
    (library := herd.new_repo("library")).commit("second.txt")
    herd.repo.add_submodule(library)


def test_the_result_and_the_request_name_each_mistake(herd, manager):
    herd.configure('[worktrees]\ncopy = ["local.*"]')
    herd.repo.commit(".gitignore", "*.log\n")
    herd.repo.commit(".gitattributes", "*.psd filter=lfs\n*.secret filter=git-crypt\n")
    herd.repo.commit("about conflicts.md", MARKERS)
    herd.repo.write("local.env")
    folder = (lead := herd.lead(manager)).folder
    folder.commit("gone.bin", "x" * 10 * 2**20)
    folder.git("rm", "gone.bin")
    files = {
        "é [1].py": MARKERS,
        "about conflicts.md": MARKERS * 2,
        "key.pem": "-----BEGIN EC PRIVATE " + "KEY-----\n",
        "run.sh": f"cd {folder.path}\n",
        "readme.md": "",
        "node_modules/a.js": "",
        "run.log": "",
        "art.psd": "pixels",
        "a.secret": "\0GITCRYPT\0 and more",
        "local.example": "",
    }
    for name, text in files.items():
        folder.write(name, text)
    folder.git("add", "--force", "run.log")
    (folder.path / "outward").symlink_to(herd.repo.path)
    (folder.path / "inward").symlink_to("README.md")
    folder.git("clone", "--quiet", herd.repo.path, "nested")
    head = commit_all(lead)

    expected = {
        "é [1].py": "Conflict markers",
        "key.pem": "private key",
        "run.sh": "path of the worktree",
        "readme.md": "only in case",
        "node_modules/a.js": "generated",
        "run.log": "told to ignore",
        "art.psd": "`lfs` filter",
        "a.secret": "locked",
        "local.env": "`copy`",
        "outward": "symbolic link",
        "nested": "nested repository",
        "gone.bin": "10 MiB",
    }
    found = warnings_in(manager.receive("result")["text"])
    assert found.keys() == expected.keys()
    assert [name for name, words in expected.items() if words not in found[name]] == []
    assert manager.integrate_branch(branch="work", expected_head=head)["warnings"] == list(found.values())
    assert warnings_in(herd.approval()["summary"]) == found


def test_a_submodule_commit_that_only_the_worktree_has_merges_unasked_only_once_it_is_pushed(herd, manager):
    add_submodule(herd)
    herd.merge_unasked()
    lead = herd.lead(manager)
    lead.folder.git("submodule", "--quiet", "update", "--init")
    (library := Repo(lead.folder.path / "library", herd.environment)).commit("fix.txt")
    head = commit_all(lead)
    assert "not pushed" in warnings_in(manager.receive("result")["text"])["library"]
    with refused("unsafe", "only its worktree is known to have"):
        manager.integrate_branch(branch="work", expected_head=head)

    library.git("push", "--quiet", "origin", "HEAD:refs/heads/fix")
    assert "warnings" not in manager.integrate_branch(branch="work", expected_head=head)
    manager.receive("integration", outcome="merged")


def test_a_submodule_that_is_moved_back_is_named_even_if_it_merges_unasked(herd, manager):
    add_submodule(herd)
    herd.merge_unasked()
    lead = herd.lead(manager)
    lead.folder.git("submodule", "--quiet", "update", "--init")
    lead.folder.git("-C", "library", "checkout", "--quiet", "HEAD~")
    head = commit_all(lead)
    assert "moved back" in warnings_in(manager.receive("result")["text"])["library"]
    manager.integrate_branch(branch="work", expected_head=head)
    assert "moved back" in herd.events("integration.warned")[0]["reason"]
