import pytest

from herdsman.policy.shell import is_risky, steps_of


@pytest.mark.parametrize(
    "command",
    [
        "git push",
        "cd x && git push -f",
        "git -C 'a b' push",
        "git --git-dir .git -c a=b --no-pager push",
        'git "push"',
        "git \\\n  push",
        "git subtree push --prefix x origin main",
        "/usr/bin/sudo ls",
        "timeout 5 env A=b git push",
        "bash -lc 'cd x; git push'",
        "git commit -m 'Not a git push' && git push",
        'echo "$(git push)"',
        "echo `sudo id`",
        "echo git push | sh",
        "cat <<END | bash\ngit push\nEND",
        "true && sh <<END\ngit push\nEND",
        "cat <<END\n$(git push)\nEND",
        'sh -c "$(echo git push)"',
        "X='git push'; $X",
        "echo hello | sudo tee /etc/motd",
        "git rebase --exec 'git push' main",
        "echo 'unclosed; git push",
        "cat > notes.md <<END\nThen run `git push` to publish.\nEND",
        "cat <<END\n  $(git push)\nEND",
        "echo 'git push' > p.sh && sh p.sh",
        "cat > p.sh <<'END'\ngit push\nEND\nsh p.sh",
        "echo git push | tee p.sh; sh p.sh",
        'git -c core.sshCommand="ssh -i key" push',
        "git -C $(git rev-parse --show-toplevel) push",
        'git --git-dir="a b/.git" push',
        'sh -c "git -C \\"a b\\" push"',
    ],
)
def test_a_push_and_sudo_are_risky_wherever_they_would_run(command):
    assert is_risky(command)


@pytest.mark.parametrize(
    "command",
    [
        "git stash push",
        "git commit -m push",
        "cat sudoers",
        "legit push",
        "git" + " -c" * 200 + " status",
        'git add . && git commit -m "Café: never git push with sudo"',
        "git commit -m \"$(cat <<'END'\nExplain git push\nEND\n)\"",
        "grep -rn sudo docs | head",
        "cd docs && cat > install.md <<'END'\nsudo apt install git\nEND",
        "cat > notes.md <<'END'\nThen run `git push`.\nEND\ngit add notes.md",
        "pytest  # and no git push",
    ],
)
def test_commands_that_only_have_the_words_are_not(command):
    assert not is_risky(command)


@pytest.mark.parametrize(
    ("command", "steps"),
    [
        ("git  diff 'a; b' 2>&1 | head >/dev/null", {"git diff 'a; b'", "head"}),
        ("git diff $(touch a) `touch b`", {"git diff $(touch a) `touch b`", "touch a", "touch b"}),
        ("PAGER=x git diff > out\nwc < out", {"PAGER=x", "git diff", "> out", "wc"}),
        ("export A; (ls) &", {"export A", "ls"}),
        ("cat <<END\n`ls`\nEND", {"cat", "<<END\n`ls`\nEND"}),
    ],
)
def test_all_that_a_command_does_is_among_its_steps(command, steps):
    assert set(steps_of(command)) >= steps
    assert not {"2>&1", ">/dev/null", "< out"} & set(steps_of(command))


def test_a_command_that_cannot_be_read_has_no_steps():
    assert steps_of("git diff 'a") is None
