from pathlib import Path

import pytest

from herdsman.policy.shell_changes import changes_by


def changes(command):
    found = changes_by(command, Path("/own"), {"HOME": "/home"})
    return {" ".join(filter(None, [each.subject.name.lower(), str(each.path), each.branch])) for each in found}


@pytest.mark.parametrize(
    ("command", "change"),
    [
        ("git stash; pytest; git stash pop", "stash /own"),
        ("git stash -m list", "stash /own"),
        ("git --no-pager -c a=b 'stash' push -u", "stash /own"),
        ("timeout 5 /usr/bin/env A=b /usr/bin/git stash", "stash /own"),
        ('bash -lc "pytest\ngit stash"', "stash /own"),
        ('echo "$(git stash)"', "stash /own"),
        ("eval git stash", "stash /own"),
        ('cd "$(git rev-parse --show-toplevel)" && git stash', "stash None"),
        ("cd /repo && git commit -m x", "checkout /repo"),
        ("cd /repo/a; cd ..; git reset --hard", "checkout /repo"),
        ("git -C ~/my\\ repo merge work", "checkout /home/my repo"),
        ('export R="$HOME/é"; git -C "${R}/x" add .', "checkout /home/é/x"),
        ("git --git-dir=/repo/.git commit", "checkout /repo"),
        ("GIT_DIR=/repo/.git git commit", "checkout /repo"),
        ("(cd /repo && git status); git commit", "checkout /own"),
        ("cd /repo && git log && cd - && git commit", "checkout /own"),
        ("pushd /repo; pushd src; popd; popd; git commit", "checkout /own"),
        ('cd /repo && git commit -am "- fix the parser"', "checkout /repo"),
        ("cd $(mktemp -d); git stash", "stash /mktemp"),
        ("ln -s /repo/node_modules", "file /own"),
        ("git branch -D main", "branch /own main"),
        ("git branch --force main HEAD", "branch /own main"),
        ("git update-ref -m why refs/heads/main HEAD", "branch /own main"),
        ("git fetch . HEAD:main", "branch /own main"),
        ("git push . +work:refs/heads/main", "branch /own main"),
        ("git worktree add /tmp/x main", "branch /own main"),
        ("git config user.name Me", "repository /own"),
        ("git config --unset core.hooksPath", "repository /own"),
        ("git remote set-url origin x", "repository /own"),
        ("git tag -d v1", "repository /own"),
        ("git worktree prune", "repository /own"),
        ("git worktree remove --force ../other", "file /other"),
        ("echo x >> /repo/a.txt", "file /repo/a.txt"),
        ("cd /repo && cat > a.txt <<END\ntext\nEND", "file /repo/a.txt"),
        ("cp -r /repo/a /repo/b ../other", "file /other"),
        ("cp -rt /repo a b", "file /repo"),
        ("sed -i.bak s/a/b/ /repo/a.txt", "file /repo/a.txt"),
        ("pytest | tee /repo/log", "file /repo/log"),
        ('rm -rf "/repo/$NAME"', "file /repo/\ufffd"),
    ],
)
def test_what_a_command_changes(command, change):
    assert changes(command) == {change}


@pytest.mark.parametrize(
    ("command", "branch"),
    [
        ("git checkout main", "main"),
        ("git switch -C main HEAD", "main"),
        ("git rebase --onto a b main", "main"),
        ("git checkout main -- a.txt", None),
        ("git checkout --detach main", None),
        ("git checkout -b new main", None),
        ("git rebase --onto main old", None),
        ("git rebase -s ort main", None),
        ("git merge main", None),
    ],
)
def test_which_branch_a_command_checks_out(command, branch):
    assert changes(command) == {"checkout /own", *[f"branch /own {branch}"] * bool(branch)}


@pytest.mark.parametrize(
    "command",
    [
        "git stash list && git stash show -p",
        "echo git stash; grep -r 'git stash' .  # git stash",
        "cat <<END\ngit stash\nEND",
        "cd /repo && git log && git diff main && cat a.txt 2>&1 < b.txt",
        "git config user.name; git config --get-regexp a b; git config --worktree a.b c",
        "git branch; git branch --contains main; git branch backup; git tag v1; git remote -v",
        "git worktree add --detach /tmp/x main",
        "git fetch origin main",
        "git apply --check a.diff; git clean -nd; git bisect log; git stash -h",
        "sed -n 1p /repo/a.txt",
        'rm -rf "$UNKNOWN/a"; cd "$(find_folder)" && touch a',
        "echo 'unclosed",
        "",
    ],
)
def test_commands_that_change_nothing_that_shows(command):
    assert changes(command) == set()


def test_a_long_or_deep_command_is_read_to_its_end():
    doubling = "A=x; " + "A=$A$A; " * 100
    assert changes(f"{doubling}{'true && ' * 3000}{'( ' * 3000}git stash{' )' * 3000}") == {"stash /own"}
