"""The `demo` command: runs a whole job on a sample project with a scripted model, and prints the outcome."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import asdict

from herdsman.cli.asking import ask_person
from herdsman.cli.demo.isolation import isolated_demo
from herdsman.cli.demo.scenario import GOAL, TARGET, TASKS
from herdsman.cli.demo.summary import Summary, summarize
from herdsman.cli.output import Exit, respond, warn
from herdsman.cli.run import follow, give_goal
from herdsman.cli.terminal import has_terminal
from herdsman.cli.top.command import has_screen, open_top
from herdsman.client.connection import Connection
from herdsman.client.startup import connect
from herdsman.model.api.commands import ApprovalRow
from herdsman.model.errors import Code, HerdsmanError, join_names

_OPENING = """\
A Manager, three Leads and their Agents work on a sample project, in a temporary
folder. Only the model is scripted, so this needs no key and no network. The hub,
its store and policies, MCP, ACP, Git and the check are the real ones."""
_AUTO_APPROVAL_NOTICE = """\
Removing a worktree needs a person's approval. There is no terminal to ask on,
so the demo will answer in your place."""
_CLOSING = """\
Only the model was scripted. The temporary folder is gone.
Next, in a repository of your own and with a real model:
  herdsman init
  herdsman run "GOAL\""""


def demo(arguments: Namespace) -> int:
    if arguments.top:
        return _watch_in_top()
    attended = has_terminal()
    warn(_OPENING if attended else f"{_OPENING}\n{_AUTO_APPROVAL_NOTICE}")
    warn(f"\nGoal: {GOAL}\n")
    with isolated_demo() as (home, project):
        end = follow(home, give_goal(home, project.path, GOAL), ask_person if attended else _approve)
        summary = summarize(project, connect(home).events()["events"])

    answer = {"hub": end["hub"], "scripted": ["model"], "attended": attended, "completed": summary.completed}
    respond(arguments, answer | asdict(summary), _describe(summary, attended=attended))
    return Exit.DONE if summary.completed else Exit.FAILED


def _watch_in_top() -> int:
    if not has_screen():
        raise HerdsmanError(Code.INVALID_ARGUMENT, "`top` needs a terminal. Leave out --top.")
    with isolated_demo() as (home, project):
        give_goal(home, project.path, GOAL)
        status = open_top(home)
    warn(_CLOSING)
    return status


def _approve(hub: Callable[[], Connection], request: ApprovalRow, _: object) -> None:
    hub().approve(id=request["id"])


def _describe(summary: Summary, *, attended: bool) -> str:
    worktrees = f"{len(summary.worktrees)} left"
    if summary.removals_declined:
        worktrees += f"; you declined or put off {summary.removals_declined} of the removals"
    elif not attended and not summary.worktrees:
        worktrees += "; the demo approved each removal in your place"
    lines = [
        "",
        f"{'The job is done.' if summary.completed else 'The job did NOT complete.'} The log of {TARGET}:",
        *(f"  {commit}" for commit in summary.log),
        "",
        f"Merged        {len(summary.merged)} of {len(TASKS)} branches",
        f"Agents        {join_names(summary.agents)}",
        f"Question      {join_names(summary.questions)}",
        f"Conflict      {join_names(summary.conflicts)}",
        f"Failed check  {join_names(summary.failed_checks)}",
        f"Final tests   {summary.suite.verdict}",
        f"Worktrees     {worktrees}",
        "",
        _CLOSING,
    ]
    return "\n".join(lines)
