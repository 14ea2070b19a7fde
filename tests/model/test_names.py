import pytest

from herdsman.model.names import check_name, first_free, name_from, slug
from tests.rig.waiting import refused


@pytest.mark.parametrize(
    ("branch", "name"),
    [("fix/login", "fix/login"), ("café+thé", "cafe-the"), ("s7", "lead-s7"), ("日本語", "lead"), ("x" * 90, "x" * 64)],
)
def test_a_name_made_from_a_branch_is_a_valid_one(branch, name):
    assert check_name(name_from(branch)) == name


@pytest.mark.parametrize("name", ["", "two words", "s12", "x" * 65, "new\n"])
def test_a_bad_name_is_refused(name):
    with refused("invalid_argument", "64 letters"):
        check_name(name)


def test_a_taken_name_gets_the_first_free_number_within_the_length():
    assert first_free("builder", {"builder", "builder-2"}.__contains__) == "builder-3"
    assert first_free("x" * 64, {"x" * 64}.__contains__) == "x" * 62 + "-2"


def test_a_slug_is_the_first_words():
    assert slug("Répare the ../login form, and then test it") == "repare-the-login-form-and"
    assert slug("!!!") == "work"
