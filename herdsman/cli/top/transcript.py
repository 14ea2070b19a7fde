"""The selected session's transcript, as it grows."""

import anyio
from rich.text import Text
from textual import work
from textual.containers import VerticalScroll
from textual.widgets import Static

from herdsman.cli.render.transcript import clock_of, describe_silence, evidence_of, speaker_of
from herdsman.cli.top.hub import Hub
from herdsman.model.api.commands import TranscriptChunk, TranscriptItem
from herdsman.model.api.tools import SessionRow
from herdsman.model.text import escape_terminal, one_line, tail

_MOST_ITEMS = 60
_ITEM_LENGTH = 8000
_SETTLE_SECONDS = 0.1  # for the cursor to come to rest
_HEADING_STYLES = {"operator": "bold green", "heard": "cyan", "said": "bold"}


class Transcript(VerticalScroll):
    """Shows each item as a widget whose border says who spoke, which no agent's text can imitate."""

    def __init__(self, hub: Hub) -> None:
        super().__init__(id="transcript")
        self._hub = hub
        self._session: str | None = None

    def follow(self, session: str | None) -> None:
        if session != self._session:
            self._session = session
            self._follow_hub(session)

    @work(exclusive=True)
    async def _follow_hub(self, session: str | None) -> None:
        self.border_title = "4 Transcript"
        await self.remove_children()
        if not session:
            return
        await anyio.sleep(_SETTLE_SECONDS)
        self.anchor()
        shown: dict[str, Static] = {}
        async for chunk in self._hub.transcript_chunks(session, _MOST_ITEMS):
            await self._add(chunk, shown)

    async def _add(self, chunk: TranscriptChunk, shown: dict[str, Static]) -> None:
        row, new = chunk["session"], []
        self.border_title = Text(_title(row))
        for item in chunk["passages"]:
            if item["id"] in shown:
                shown[item["id"]].update(_text(item, row["name"]))
            elif item["text"].strip():
                new.append(shown.setdefault(item["id"], Static(_text(item, row["name"]), classes=item["kind"])))
        surplus = [shown.pop(key) for key in list(shown)[:-_MOST_ITEMS]]
        await self.mount_all(new if shown else [Static(Text(describe_silence(row)), classes="silence")])
        await self.remove_children([*surplus, *self.query(".silence").nodes[: None if shown else -1]])


def _title(row: SessionRow) -> str:
    facts = (row["session"], row["definition"] or row["role"], row["status"])
    return escape_terminal(f"4 {row['name']} ({', '.join(facts)})")


def _text(item: TranscriptItem, name: str) -> Text:
    if item["kind"] == "ran":
        return Text(f"▸ {escape_terminal(one_line(item['text'], _ITEM_LENGTH))}")
    heading = (escape_terminal(speaker_of(item, name)), _HEADING_STYLES[item["kind"]])
    body = escape_terminal(tail(item["text"].strip(), _ITEM_LENGTH))
    return Text.assemble(heading, (f"  {clock_of(item)}{evidence_of(item)}", "dim"), "\n", body)
