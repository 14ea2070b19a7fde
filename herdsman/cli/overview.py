"""status, messages and events."""

import json
import time
from argparse import Namespace
from contextlib import suppress

from herdsman.cli.output import respond, table, warn
from herdsman.cli.surroundings import current_folder
from herdsman.client.connection import Connection, HubGoneError, RefusalError, running_hub
from herdsman.client.startup import connect
from herdsman.home import Home
from herdsman.model.answers import Answer
from herdsman.model.errors import Code, HerdsmanError, listing
from herdsman.model.text import counted

_FOLLOW_SECONDS = 60
_LOOK_AGAIN_SECONDS = 0.5


def status(arguments: Namespace) -> None:
    folder = None
    with suppress(HerdsmanError):  # typed in a worktree that has just been removed
        folder = str(current_folder())
    answer = connect().ask("status", all=arguments.all, folder=folder)
    sessions, work = answer["sessions"], answer["assignments"]
    parts = [
        _describe_project(project, sessions, work)
        for project in dict.fromkeys(row["project"] for row in (*sessions, *work))
    ]
    if waiting := answer["approvals"]:
        parts.append(f"Waiting for you: {counted(len(waiting), 'request')}. See `herdsman approvals`.")
    parts += map(describe_unanswered, answer["unanswered"])
    nothing = 'Nothing is going on. Start with `herdsman run "GOAL"`.'
    respond(arguments, answer, "\n\n".join(parts + answer["warnings"]) or nothing)


def messages(arguments: Namespace) -> None:
    answer = connect().ask("messages", limit=arguments.limit)
    columns = ("id", "kind", "state", "from", "to", "text")
    rows = [[row[column] for column in columns] for row in answer["messages"]]
    respond(arguments, answer, table([column.upper() for column in columns], rows) if rows else "No messages yet.")


def events(arguments: Namespace) -> None:
    """The hub answers as soon as there is an event, and keeps nothing for a reader that has yet to ask for more."""
    hub, since = connect(), arguments.since
    while True:
        try:
            page = hub.ask("events", since=since, timeout=_FOLLOW_SECONDS if arguments.follow else 0)
        except (HubGoneError, RefusalError) as error:
            if not arguments.follow or (isinstance(error, RefusalError) and running_hub(Home.of_user())):
                raise
            hub = _once_it_is_back(hub, since)
            continue
        for event in page["events"]:
            respond(arguments, {"hub": page["hub"], **event}, _describe_event(event))
            since = event["seq"]
        if not page["events"] and not arguments.follow:
            return


def work_table(assignments: list[Answer]) -> str:
    rows = ([row["branch"], _describe_state(row), "yes" if row["merged"] else "no", row["task"]] for row in assignments)
    return table(["BRANCH", "STATE", "MERGED", "TASK"], rows)


def describe_unanswered(agent: Answer) -> str:
    return (
        f"{agent['name']} is blocked on an {agent['reason']}\n"
        f"Give its owner the answer with `herdsman say {agent['owner']} TEXT`, or `herdsman stop {agent['session']}`."
    )


def _once_it_is_back(hub: Connection, since: int) -> Connection:
    """To watch is no reason to start a hub, which would resume work that the person has stopped."""
    warn(f"The hub has gone. This goes on from event {since} when it is back.")
    while not (status := running_hub(Home.of_user())):
        time.sleep(_LOOK_AGAIN_SECONDS)
    if status["hub"] != hub.address.hub:
        raise HerdsmanError(Code.CONFLICT, "Another hub has taken its place, with events of its own. Start again.")
    return connect()


def _describe_project(project: str | None, sessions: list[Answer], work: list[Answer]) -> str:
    rows = [
        [row["session"], row["name"], _describe_role(row), row["status"], row["reason"] or row["tool"]]
        for row in sessions
        if row["project"] == project
    ]
    parts = [project or "Outside any project", table(["SESSION", "NAME", "ROLE", "STATUS", "DOING"], rows)]
    noted = (row for row in sessions if row["project"] == project and row["note"])
    parts += (f"Note for {row['name']}: {' '.join(row['note'].split())}" for row in noted)
    if own_work := [row for row in work if row["project"] == project]:
        parts.append(f"\n{work_table(own_work)}")
    return "\n".join(parts)


def _describe_state(work: Answer) -> str:
    return f"after {listing(work['after'], 3)}" if work["after"] else str(work["state"])


def _describe_role(row: Answer) -> str:
    return f"{row['definition']} of {row['owner']}" if row["owner"] else row["role"]


def _describe_event(event: Answer) -> str:
    heading = ("seq", "time", "type", "session")
    details = (
        f"{name}={json.dumps(value, ensure_ascii=False)}"
        for name, value in event.items()
        if name not in heading and value
    )
    return " ".join([*(str(event[name] or "-") for name in heading), *details])
