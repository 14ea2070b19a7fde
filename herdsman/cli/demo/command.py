"""The `demo` command: runs a short night on a sample project with a scripted model, and then the morning after it."""

import os
import shlex
import signal
import sys
from argparse import Namespace
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import NoReturn

from herdsman.cli.asking import ask_person
from herdsman.cli.demo.isolation import isolated_demo, with_environment
from herdsman.cli.demo.scenario import BACKLOG, TARGET, TASKS
from herdsman.cli.demo.summary import Summary, summarize
from herdsman.cli.output import Exit, respond, warn
from herdsman.cli.report import describe_report
from herdsman.cli.run import follow, give_goal
from herdsman.cli.terminal import has_terminal
from herdsman.cli.top.command import has_screen, open_top
from herdsman.cli.web import open_browser
from herdsman.client.connection import Connection
from herdsman.client.startup import connect
from herdsman.model.api.commands import ApprovalRow, GoalGiven
from herdsman.model.errors import Code, HerdsmanError, join_names
from herdsman.settings.home import Home

_OPENING = """\
A short night on a sample project, in a temporary folder: a Manager, three Leads
and their Agents work through a backlog. Only the model is scripted, so this needs
no key and no network. The hub, its store and policies, MCP, ACP, Git and the check
are the real ones."""
_AUTO_APPROVAL_NOTICE = """\
A goal lands only with a person's approval. There is no terminal to ask on,
so the demo will answer in your place."""
_CLOSING = """\
Only the model was scripted. The temporary folder is gone.
Next, in a repository of your own and with a real model:
  herdsman init
  herdsman run "GOAL\""""


def demo(arguments: Namespace) -> int:
    if arguments.top:
        return _watch_in_top()
    if arguments.web:
        return _watch_in_a_browser(arguments)
    attended = has_terminal()
    warn(_OPENING if attended else f"{_OPENING}\n{_AUTO_APPROVAL_NOTICE}")
    warn("\n".join(["", *(f"$ herdsman add {shlex.quote(goal)}" for goal in BACKLOG), "$ herdsman work\n"]))
    with isolated_demo() as (home, project):
        follow(home, start_night(home, project.path), None)
        report = connect(home).report(folder=str(project.path))
        warn(f"\nIn the morning:\n\n$ herdsman report\n{describe_report(report, sys.stderr)}")
        follow(home, give_goal(home, project.path, None), partial(_decide, attended=attended))
        summary = summarize(project, connect(home).events()["events"])

    answer = {"hub": report["hub"], "scripted": ["model"], "attended": attended, "completed": summary.completed}
    respond(arguments, answer | asdict(summary) | {"report": report}, _describe(summary))
    return Exit.DONE if summary.completed else Exit.FAILED


def start_night(home: Home, folder: Path) -> GoalGiven:
    """Queue the backlog and start a shift. Return what `follow` needs."""
    hub, environment = connect(home), dict(os.environ)
    for goal in BACKLOG:
        hub.add(text=goal, folder=str(folder), environment=environment)
    given = hub.run(starts=True, folder=str(folder), environment=environment)
    hub.work(folder=str(folder), environment=environment)
    return given


def _watch_in_top() -> int:
    if not has_screen():
        raise HerdsmanError(Code.INVALID_ARGUMENT, "`top` needs a terminal. Leave out --top.")
    with isolated_demo() as (home, project):
        start_night(home, project.path)
        status = open_top(home)
    warn(_CLOSING)
    return status


def _watch_in_a_browser(arguments: Namespace) -> NoReturn:
    persons_environment = dict(os.environ)
    warn(_OPENING)
    with isolated_demo() as (home, project):
        start_night(home, project.path)
        link = connect(home).web()
        respond(arguments, link, link["url"])
        warn("That address signs one browser in. Ctrl-C ends the demo, and removes its folder.")
        with with_environment(persons_environment):
            open_browser(link["url"])
        while True:
            signal.pause()


def _decide(
    hub: Callable[[], Connection], request: ApprovalRow, is_open: Callable[[], bool], *, attended: bool
) -> None:
    """Decide on the goal that is ready. The question stays open, to show what waits."""
    if request["kind"] != "goal":
        return
    if attended:
        ask_person(hub, request, is_open)
    else:
        warn(f"\n$ herdsman approve {request['goal']}")
        hub().approve(id=request["id"])


def _describe(summary: Summary) -> str:
    if summary.removals_declined:
        ending = "You have not approved the goal, so nothing has landed."
    else:
        ending = "The goal has landed." if summary.completed else "The goal did NOT land."
    lines = [
        "",
        f"{ending} The log of {TARGET}:",
        *(f"  {commit}" for commit in summary.log),
        "",
        f"Merged        {len(summary.merged)} of {len(TASKS)} branches",
        f"Agents        {join_names(summary.agents)}",
        f"Question      {join_names(summary.questions)}",
        f"Conflict      {join_names(summary.conflicts)}",
        f"Failed check  {join_names(summary.failed_checks)}",
        f"Final tests   {summary.suite.verdict}",
        f"Worktrees     {len(summary.worktrees)} left",
        "",
        _CLOSING,
    ]
    return "\n".join(lines)
