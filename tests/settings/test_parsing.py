from pathlib import Path

import pytest

from herdsman.model.errors import HerdsmanError
from herdsman.settings.parsing import parse_settings
from herdsman.settings.sources import Source
from tests.rig.waiting import refused


def parse(*texts):
    return parse_settings(
        *(Source(Path("config.toml"), each if isinstance(each, bytes) else each.encode()) for each in texts)
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('harnes = "x"', ["`harnes`", "Did you mean `harness`?"]),
        ('[integration]\nchek = "x"', ["`integration.chek`", "Did you mean `check`?"]),
        ("[integraton]", ["Did you mean `integration`?"]),
        ("[roles.manger]", ["Did you mean `manager`?"]),
        ('[harnesses.mine]\ncomand = ["x"]', ["`harnesses.mine.comand`", "Did you mean `command`?"]),
        ('check = "x"', ["Move `check` under [integration]"]),
        ('[limits]\nharness = "x"', ["Move `harness` to the top"]),
        ('[integration]\nmode = "atuo"', ["`integration.mode`", "'auto'"]),
        ("[limits]\nleads = 0", ["`limits.leads`", "greater than 0"]),
        ("[limits]\nleads = true", ["`limits.leads`", "integer"]),
        ('[worktrees]\ncopy = ["../secret"]', ["inside the repository"]),
        ('integration = "auto"', ["should be a table"]),
        ("harness = ", ["not valid TOML"]),
        ('harness = "é"'.encode("utf-16"), ["Save it as UTF-8"]),
    ],
)
def test_a_mistake_is_named_with_its_file_and_its_cure(text, words):
    with refused("invalid_argument", "config.toml", *words):
        parse(text)


def test_a_bom_and_crlf_change_nothing():
    text = '[integration]\ncheck = """\nmake\ncafé"""\n'
    assert parse("\ufeff" + text.replace("\n", "\r\n")).integration.check == "make\ncafé"


def test_a_number_that_no_timer_could_hold_counts_as_the_largest_that_it_can():
    limits = parse(f"[limits]\npark_after = 1e300\nleads = {10**30}").limits
    assert (limits.park_after, limits.leads) == (10**9, 10**9)


def test_a_project_overrides_the_user_key_by_key():
    integration = parse('[integration]\nmode = "auto"\ncheck = "mine"', '[integration]\ncheck = "ours"').integration
    assert (integration.mode, integration.check, integration.strategy) == ("auto", "ours", "merge")


def test_a_server_with_two_transports_is_refused_without_showing_its_secrets():
    table = b'[roles.lead.mcp_servers.docs]\ncommand = ["docs"]\nheaders = { Authorization = "swordfish" }'
    with pytest.raises(HerdsmanError, match="either `command`") as refusal:
        parse(table)
    assert "swordfish" not in refusal.value.message
