"""The chosen session's transcript, as it grows."""

import anyio
from rich.text import Text
from textual import work
from textual.containers import VerticalScroll
from textual.widgets import Static

from herdsman.cli.render.transcript import clock_of, describe_silence, speaker_of
from herdsman.cli.top.hub import Hub
from herdsman.model.api.commands import TranscriptChunk, TranscriptItem
from herdsman.model.api.tools import SessionRow
from herdsman.model.text import escape_terminal, one_line, tail

_MOST_PASSAGES = 60
_PASSAGE_LENGTH = 8000
_SETTLE_SECONDS = 0.1  # for the cursor to come to rest
_HEADING_STYLES = {"operator": "bold green", "heard": "cyan", "said": "bold"}


class Transcript(VerticalScroll):
    """Each passage is a widget, whose border says who spoke. No text can draw that."""

    def __init__(self, hub: Hub) -> None:
        super().__init__(id="transcript")
        self._hub = hub
        self._session: str | None = None

    def follow(self, session: str | None) -> None:
        if session != self._session:
            self._session = session
            self._keep_up(session)

    @work(exclusive=True)
    async def _keep_up(self, session: str | None) -> None:
        self.border_title = "4 Transcript"
        await self.remove_children()
        if not session:
            return
        await anyio.sleep(_SETTLE_SECONDS)
        self.anchor()
        shown: dict[str, Static] = {}
        async for stretch in self._hub.transcript_chunks(session, _MOST_PASSAGES):
            await self._add(stretch, shown)

    async def _add(self, stretch: TranscriptChunk, shown: dict[str, Static]) -> None:
        row, new = stretch["session"], []
        self.border_title = Text(_title(row))
        for passage in stretch["passages"]:
            if passage["id"] in shown:
                shown[passage["id"]].update(_text(passage, row["name"]))
            elif passage["text"].strip():
                new.append(
                    shown.setdefault(passage["id"], Static(_text(passage, row["name"]), classes=passage["kind"]))
                )
        surplus = [shown.pop(key) for key in list(shown)[:-_MOST_PASSAGES]]
        await self.mount_all(new if shown else [Static(Text(describe_silence(row)), classes="silence")])
        await self.remove_children([*surplus, *self.query(".silence").nodes[: None if shown else -1]])


def _title(row: SessionRow) -> str:
    facts = (row["session"], row["definition"] or row["role"], row["status"])
    return escape_terminal(f"4 {row['name']} ({', '.join(facts)})")


def _text(passage: TranscriptItem, name: str) -> Text:
    if passage["kind"] == "ran":
        return Text(f"▸ {escape_terminal(one_line(passage['text'], _PASSAGE_LENGTH))}")
    heading = (escape_terminal(speaker_of(passage, name)), _HEADING_STYLES[passage["kind"]])
    body = escape_terminal(tail(passage["text"].strip(), _PASSAGE_LENGTH))
    return Text.assemble(heading, (f"  {clock_of(passage)}", "dim"), "\n", body)
