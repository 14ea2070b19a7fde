"""Runs the person's `notify` command when something new waits for them."""

from collections import defaultdict

from sqlalchemy import delete, select

from herdsman.model.errors import HerdsmanError
from herdsman.model.text import inert, one_line
from herdsman.model.views import Concern
from herdsman.process.child import Context, Finished, run_shell
from herdsman.services import Services
from herdsman.sessions.concerns import concerns
from herdsman.store.signals import EVERYONE, Topic
from herdsman.store.tables import Notice, Session
from herdsman.store.transaction import Tx
from herdsman.workers import Worker

_PATIENCE_SECONDS = 30
_SUMMARY_LENGTH = 500
_MOST_LINES = 20


async def _step(services: Services, _: str) -> None:
    """One run tells of all that is new in a project. One that fails is reported, and not tried again."""
    by_project = defaultdict(list)
    for concern in await services.store.run(_untold):
        by_project[concern["project"]].append(concern)
    for news in by_project.values():
        session = await services.store.run(Tx.get_one, Session, news[0]["session"])
        if command := services.settings_in_force(session.project).notify:
            await _run(services, command, session, _text(news))
            await services.store.run(Tx.add_all, [Notice(concern=concern["id"]) for concern in news])


async def _run(services: Services, command: str, session: Session, text: str) -> None:
    context = Context({**services.environments.of(session), "HERDSMAN_TEXT": text}, services.mark("notify"))
    try:
        finished = await run_shell(command, services.home.path, context, _PATIENCE_SECONDS, given=f"{text}\n")
    except HerdsmanError as error:
        finished = Finished(error.message, "could not start")
    if finished.failure:
        reason = f"The `notify` command {finished.account}"
        await services.store.run(Tx.record, "notify.failed", session.project, reason=reason)


def _untold(tx: Tx) -> list[Concern]:
    waiting = {concern["id"]: concern for concern in concerns(tx)}
    tx.execute(delete(Notice).where(Notice.concern.not_in(waiting)))
    told = set(tx.scalars(select(Notice.concern)))
    return [concern for concern in waiting.values() if concern["id"] not in told]


def _text(news: list[Concern]) -> str:
    """It starts with the hub's own words, so that no program takes it for an option."""
    lines = [f"Waiting for you{f' in {project}' if (project := news[0]['project']) else ''}:"]
    for concern in news[:_MOST_LINES]:
        summary = one_line(concern["summary"], _SUMMARY_LENGTH)
        lines.append(f"{concern['id']}: {summary}" if concern["is_request"] else summary)
    if len(news) > _MOST_LINES:
        lines.append(f"And {len(news) - _MOST_LINES} more.")
    return inert("\n".join(lines))


NOTIFY_WORKER = Worker("scope", (Topic.CONCERN,), lambda _: [EVERYONE], _step)
