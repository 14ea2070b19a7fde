import pytest

from herdsman.cli.init.harnesses import find_harnesses
from herdsman.settings.home import Home


@pytest.fixture
def find(tmp_path):
    def find(*on_path, settings=""):
        for program in on_path:
            (tmp_path / program).touch(mode=0o755)
        (home := Home(tmp_path)).config.write_text(settings)
        return find_harnesses(home, {"PATH": str(tmp_path)})

    return find


def test_the_first_that_is_ready_is_chosen_over_one_that_lacks_its_adapter(find):
    found = find("claude", "codex", "codex-acp", "gemini")
    assert (found.ready, found.lacking_adapter) == (["codex", "gemini"], ["claude"])
    assert (found.chosen, found.obstacle) == ("codex", None)


def test_one_that_lacks_its_adapter_is_to_be_installed_and_is_not_chosen(find):
    found = find("claude")
    assert (found.ready, found.chosen, found.to_install) == ([], None, "claude")


def test_with_none_the_person_is_told_how_to_get_one(find):
    found = find()
    assert (found.ready, found.chosen, "`herdsman install NAME`" in found.obstacle) == ([], None, True)


@pytest.mark.parametrize(
    ("settings", "ready"),
    [
        ('harness = "codex"', ["gemini"]),
        ('model = "flash"', ["gemini"]),
        ('model = "openai:big"', ["gemini", "builtin"]),
        ('[roles.lead]\nmodel = "openai:big"', ["gemini", "builtin"]),
        ('[harnesses.mine]\ncommand = ["mine"]', ["mine", "gemini"]),
        ('[harnesses.gone]\ncommand = ["gone"]', ["gemini"]),
    ],
)
def test_a_choice_in_the_persons_own_settings_is_not_overridden(find, settings, ready):
    found = find("gemini", "mine", settings=settings)
    assert (found.chosen, found.ready) == (None, ready)


def test_settings_that_choose_no_harness_leave_the_choice_open(find):
    assert find("gemini", settings='[harnesses.claude]\nenv = { A = "" }').chosen == "gemini"
