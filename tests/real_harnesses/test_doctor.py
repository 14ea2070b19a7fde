import json

from herdsman.adapters.harness.catalog import CATALOG
from tests.real_harnesses.programs import KEY, PROGRAMS


def examine(herd, harness):
    done = herd.shell("doctor", harness, "--json")
    assert KEY not in done.stdout
    (finding,) = json.loads(done.stdout)["harnesses"]
    return finding


def test_it_names_the_account_that_would_pay_and_asks_no_model(cold_herd, cast, program):
    model, asked = cast(program), []
    model.autopilot = asked.append
    finding = examine(cold_herd, program.name)
    assert (finding["status"], finding["starts"], finding["logged_in"], asked) == ("ok", True, True, [])
    assert finding["account"] == program.account
    assert finding["version"] in CATALOG[program.name].packages.values()


def test_with_no_login_it_gives_the_command_for_one(cold_herd, cast, program):
    cast(program, logged_in=False)
    finding = examine(cold_herd, program.name)
    assert (finding["starts"], finding["logged_in"]) == (True, False)
    assert finding["fix"].endswith(f"/node_modules/.bin/{CATALOG[program.name].log_in}")


def test_it_warns_of_a_key_that_would_be_billed_in_place_of_a_subscription(cold_herd, cast):
    cast(PROGRAMS["claude"])
    login = {"accessToken": "dummy", "expiresAt": 2**52, "scopes": ["user:inference"], "subscriptionType": "max"}
    (cold_herd.root / ".claude/.credentials.json").write_text(json.dumps({"claudeAiOauth": login}))
    finding = examine(cold_herd, "claude")
    assert (finding["status"], finding["account"]) == ("warning", "the key in ANTHROPIC_API_KEY")
    assert finding["fix"].startswith("unset ANTHROPIC_API_KEY")

    cold_herd.home.config.write_text(cold_herd.home.config.read_text().replace(KEY, ""))
    assert examine(cold_herd, "claude")["account"].startswith("the max subscription")


def test_a_model_that_is_refused_for_want_of_a_login_is_not_blamed_on_the_installation(cold_herd, cast):
    cold_herd.home.config.write_text(f'harness = "opencode"\nmodel = "{PROGRAMS["opencode"].model}"\n')
    cast(PROGRAMS["opencode"], logged_in=False)
    finding = examine(cold_herd, "opencode")
    assert (finding["status"], finding["starts"], finding["fix"].endswith("auth login")) == ("failed", True, True)
