"""What the keys do to the selected row. Each opens its dialog at once, so that the next key goes there."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from textual.app import App
from textual.screen import Screen

from herdsman.cli.render.delays import describe_delay
from herdsman.cli.top import pages
from herdsman.cli.top.dialogs import Confirm, Prompt, show_error
from herdsman.cli.top.hub import Hub
from herdsman.cli.top.reader import Reader
from herdsman.cli.top.state import HubState, Selection
from herdsman.model.api.commands import AttentionItem
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.text import escape_terminal

T = TypeVar("T")

_NEWS_SECONDS = 3


class Actions:
    def __init__(self, app: App[None], hub: Hub, state: HubState) -> None:
        self._app, self._hub, self._state = app, hub, state
        self._unsent: dict[str, str] = {}  # what the person typed, by whom or what it is for, until the hub has it

    async def talk(self, selection: Selection) -> None:
        session = _session_of(selection)
        await self._prompt(session, f"Say to {self._name(session)}", "", lambda text: self._say(session, text))

    async def interrupt(self, selection: Selection) -> None:
        session = _session_of(selection)

        async def interrupt(text: str) -> str:
            name = (await self._hub.interrupt(session=session))["name"]
            await self._say(session, text)
            return f"Interrupted {name}." if text else f"Interrupted {name}. It waits for your word, or for r."

        await self._prompt(session, f"Interrupt {self._name(session)}. What should it do instead?", "", interrupt)

    async def stop(self, selection: Selection) -> None:
        row = self._state.sessions.get(session := _session_of(selection))
        pauses = row and row["branch"] and row["role"] == "lead"
        outcome = "It is paused, and its worktree stays. r resumes it." if pauses else "It ends for good."

        async def stop(_: bool) -> str:
            stopped = await self._hub.stop(session=session)
            return f"Stopped {stopped['name']}."

        await self._ask(Confirm(f"Stop {self._name(session)}?", f"{outcome} Its Agents end."), stop)

    async def resume(self, selection: Selection) -> None:
        session = _session_of(selection)

        async def resume(text: str) -> str:
            row = await self._hub.resume_one(branch=session, text=text or None)
            return f"{row['name']} {'is at work' if row['has_work'] else 'has nothing to do'}."

        await self._prompt(session, f"Resume {self._name(session)}. Anything to add?", "", resume)

    async def approve(self, selection: Selection) -> None:
        request = self._request_of(selection)

        async def approve(_: bool) -> str:
            row = await self._hub.approve(id=request["id"])
            return row["ending"] if row["state"] == "void" else f"Approved {request['id']}."

        async def answer(text: str) -> str:
            row = await self._hub.answer(id=request["id"], text=text)
            return " ".join([f"Answered {request['id']}.", *row.get("warnings", [])])

        if request["kind"] == "question":
            await self._prompt(request["id"], f"Answer {request['id']}", request["summary"], answer)
        else:
            await self._ask(Confirm(f"Approve {request['id']}?", request["summary"]), approve)

    async def deny(self, selection: Selection) -> None:
        request = self._request_of(selection)

        async def deny(reason: str) -> str:
            await self._hub.deny(id=request["id"], reason=reason)
            return f"Denied {request['id']}."

        await self._prompt(request["id"], f"Deny {request['id']}. Why?", request["summary"], deny)

    async def diff(self, selection: Selection) -> None:
        branch = _branch_of(selection)
        await self._app.push_screen(Reader(lambda: pages.diff(self._hub, branch, selection.project)))

    async def check(self, selection: Selection) -> None:
        branch = _branch_of(selection)
        await self._app.push_screen(Reader(lambda: pages.check(self._hub, branch, selection.project)))

    async def log(self, selection: Selection) -> None:
        session = _session_of(selection)
        await self._app.push_screen(Reader(lambda: pages.log(self._hub, session)))

    async def _say(self, session: str, text: str) -> str:
        if not text:
            return ""
        receiver = (await self._hub.say(session=session, text=text))["receiver"]
        return f"Queued for {receiver['name']}{describe_delay(receiver)}."

    async def _prompt(self, about: str, question: str, details: str, send: Callable[[str], Awaitable[str]]) -> None:
        async def keep_until_sent(text: str) -> str:
            self._unsent[about] = text
            news = await send(text)
            self._unsent.pop(about, None)
            return news

        await self._ask(Prompt(question, details, self._unsent.get(about, "")), keep_until_sent)

    async def _ask(self, dialog: Screen[T | None], act: Callable[[T], Awaitable[str]]) -> None:
        """Show a dialog. Unless the person backs out, `act` on the answer and show the outcome."""

        async def report(answer: T) -> None:
            try:
                if news := await act(answer):
                    self._app.notify(escape_terminal(news), markup=False, timeout=_NEWS_SECONDS)
            except HerdsmanError as error:
                show_error(self._app, error)

        def on_answer(answer: T | None) -> None:
            if answer is not None:
                self._app.run_worker(report(answer))

        await self._app.push_screen(dialog, on_answer)

    def _request_of(self, selection: Selection) -> AttentionItem:
        if not (requests := self._state.requests_of(selection)):
            raise HerdsmanError(Code.NOT_FOUND, "This row has no request. 1 goes to what waits for you.")
        return requests[0]

    def _name(self, session: str) -> str:
        return row["name"] if (row := self._state.sessions.get(session)) else session


def _session_of(selection: Selection) -> str:
    if not selection.session:
        raise HerdsmanError(Code.NOT_FOUND, "This row has no session. Move to one that has.")
    return selection.session


def _branch_of(selection: Selection) -> str:
    if not selection.branch:
        raise HerdsmanError(Code.NOT_FOUND, "This row has no branch. Move to an assigned Lead.")
    return selection.branch
