"""The commands policy check, test and explain. None of them needs a hub."""

from argparse import Namespace
from pathlib import Path
from xml.etree import ElementTree

from herdsman.cli.output import Exit, respond
from herdsman.cli.project import current_project
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.roles import Role
from herdsman.model.text import counted
from herdsman.model.validation import suggestion
from herdsman.policy.cases import Outcome, run_cases
from herdsman.policy.project_config import bundled_policies, combine, read_project_config
from herdsman.policy.requests import Commanding, Session
from herdsman.policy.schema import ACTIONS
from herdsman.settings.home import Home, bundled
from herdsman.settings.sources import PROJECT_FOLDER


def check(arguments: Namespace) -> None:
    config = read_project_config(Home.of_user(), current_project())
    policies = config.policies
    policies.check()
    files = [str(source.path) for source in config.policy_files]
    untrusted = [str(source.path) for source in config.policy_files if source in config.untrusted]
    lines = [
        f"{counted(len(files), 'policy file')} with {counted(len(policies.rules), 'rule')} in force: all valid.",
        *(f"The permits in {path} do not count until `herdsman trust`." for path in untrusted),
    ]
    respond(arguments, {"hub": None, "files": files, "untrusted": untrusted}, "\n".join(lines))


def test(arguments: Namespace) -> Exit:
    home, project = Home.of_user(), current_project()
    # As if trusted: a fresh checkout in CI never is, and a test runs nothing.
    everything = combine(read_project_config(home, project).policy_files)
    everything.check()
    if arguments.folder:
        suites = {Path(arguments.folder): everything}
    else:
        # The bundled cases are about the bundled rules, which a user's own may rightly narrow.
        owners = [home.path, *([project / PROJECT_FOLDER] if project else [])]
        suites = {bundled("policies") / "tests": combine(bundled_policies())}
        suites |= {owner / "policies" / "tests": everything for owner in owners}
    if not (outcomes := [outcome for folder, policies in suites.items() for outcome in run_cases(folder, policies)]):
        message = (
            f"{arguments.folder} has no cases. They are .toml files, like those in {bundled('policies') / 'tests'}."
        )
        raise HerdsmanError(Code.NOT_FOUND, message)

    if arguments.junit:
        _write_junit(Path(arguments.junit), outcomes)
    failures = [f"{each.file}: {each.name}: {each.failure}" for each in outcomes if each.failure]
    answer: dict[str, object] = {
        "hub": None,
        "passed": len(outcomes) - len(failures),
        "failed": len(failures),
        "failures": failures,
    }
    tally = f"{answer['passed']} passed, {answer['failed']} failed"
    if failures:
        answer["error"] = HerdsmanError(Code.CONFLICT, f"{tally}. Mend the policy or the case.").as_json()
    respond(arguments, answer, "\n".join([*failures, tally]))
    return Exit.FAILED if failures else Exit.DONE


def explain(arguments: Namespace) -> None:
    project = current_project()
    policies = read_project_config(Home.of_user(), project).policies
    policies.check()
    known = [name for name, action in ACTIONS.items() if action.context is not Commanding]
    if arguments.action and arguments.action not in known:
        raise HerdsmanError(
            Code.NOT_FOUND, f"There is no action `{arguments.action}`. {suggestion(arguments.action, known)}"
        )

    rows, lines = [], []
    for role in [Role(arguments.role)] if arguments.role else Role:
        lines.append(f"A managed {role.title()}")
        for action in [arguments.action] if arguments.action else known:
            decision, reason = policies.explain(Session(role=role, project=str(project or "")), action)
            rows.append({"role": role, "action": action, "decision": decision, "reason": reason})
            lines.append(f"  {action:<26}{decision:<9}{reason}")
    respond(arguments, {"hub": None, "decisions": rows}, "\n".join(lines))


def _write_junit(path: Path, outcomes: list[Outcome]) -> None:
    failures = sum(1 for outcome in outcomes if outcome.failure)
    report = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        report, "testsuite", name="policies", tests=str(len(outcomes)), failures=str(failures)
    )
    for outcome in outcomes:
        case = ElementTree.SubElement(suite, "testcase", classname=outcome.file.stem, name=outcome.name)
        if outcome.failure:
            ElementTree.SubElement(case, "failure", message=outcome.failure)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        ElementTree.ElementTree(report).write(path, encoding="utf-8", xml_declaration=True)
    except OSError as error:
        raise HerdsmanError(Code.UNAVAILABLE, f"Cannot write {path}: {error.strerror}. Name another file.") from error
