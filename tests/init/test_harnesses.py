import pytest

from herdsman.home import Home
from herdsman.init.harnesses import find_harnesses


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


@pytest.mark.parametrize(
    ("on_path", "cure"), [(["claude"], "`herdsman install claude`"), ([], "`herdsman install NAME`")]
)
def test_with_none_ready_none_is_chosen_and_the_person_is_told_how_to_get_one(find, on_path, cure):
    found = find(*on_path)
    assert (found.ready, found.chosen, cure in found.obstacle) == ([], None, True)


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
