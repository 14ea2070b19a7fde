"""messages, events and stats."""

import json
from argparse import Namespace
from pathlib import Path

from herdsman.cli.output import respond, table, warn
from herdsman.cli.render.figures import cost, count, duration
from herdsman.client.feed import Feed, await_hub
from herdsman.client.startup import connect
from herdsman.model.answers import JsonObject
from herdsman.model.text import counted
from herdsman.settings.home import Home

FOLLOW_SECONDS = 60
_FIGURES = ("SESSIONS", "TURNS", "TIME", "TOKENS", "COST")


def messages(arguments: Namespace) -> None:
    answer = connect().ask("messages", limit=arguments.limit)
    columns = ("id", "kind", "state", "from", "to", "text")
    rows = [[row[column] for column in columns] for row in answer["messages"]]
    respond(arguments, answer, table([column.upper() for column in columns], rows) if rows else "No messages yet.")


def events(arguments: Namespace) -> None:
    """The hub answers as soon as there is an event, and keeps nothing for a reader that has yet to ask for more."""
    feed, since = onlookers_feed(follows=arguments.follow), arguments.since
    while True:
        page = feed.ask("events", since=since, timeout=FOLLOW_SECONDS if arguments.follow else 0)
        for event in page["events"]:
            respond(arguments, {"hub": page["hub"], **event}, _describe_event(event))
            since = event["seq"]
        if not page["events"] and not arguments.follow:
            return


def stats(arguments: Namespace) -> None:
    answer = connect().ask("stats")
    works, total = answer["assignments"], answer["total"]
    several = len({work["project"] for work in works}) > 1
    by_work = ([f"{Path(row['project']).name}: " * several + row["branch"], *_figures(row)] for row in works)
    by_role = ([row["role"], *_figures(row)] for row in (*answer["roles"], {"role": "total", **total}))
    parts = [
        works and table(["ASSIGNMENT", *_FIGURES], by_work),
        table(["ROLE", *_FIGURES], by_role),
        total["estimated"] and "~ is reckoned from list prices.",
        total["unpriced"] and f"The cost of {counted(total['unpriced'], 'session')} is not known, and is left out.",
    ]
    respond(arguments, answer, "\n\n".join(filter(None, parts)) if total["sessions"] else "No session has run yet.")


def onlookers_feed(*, follows: bool) -> Feed:
    """To look on is no reason to start a hub again."""

    def regain(home: Home) -> bool:
        if follows:
            warn("The hub has gone. This goes on where it was when that is back.")
        return follows and await_hub(home)

    return Feed(Home.of_user(), regain)


def _figures(row: JsonObject) -> list[object]:
    spent = cost(row["usd"], estimated=row["estimated"])
    return [row["sessions"], row["turns"], duration(row["seconds"]), count(row["tokens"]), spent]


def _describe_event(event: JsonObject) -> str:
    heading = ("seq", "time", "type", "session")
    details = (
        f"{name}={json.dumps(value, ensure_ascii=False)}"
        for name, value in event.items()
        if name not in heading and value
    )
    return " ".join([*(str(event[name] or "-") for name in heading), *details])
