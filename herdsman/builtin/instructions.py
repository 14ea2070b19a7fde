"""Builds the system prompt: how to work as a coding agent, the folder's AGENTS.md, and the role brief."""

from pathlib import Path

from herdsman.builtin.tool import MAX_OUTPUT


def instructions_for(folder: Path, brief: str) -> str:
    own = Path(__file__).with_suffix(".md").read_text(encoding="utf-8").format(folder=folder)
    return "\n\n".join(section.strip() for section in (own, _notes_in(folder), brief) if section)


def _notes_in(folder: Path) -> str:
    try:
        notes = (folder / "AGENTS.md").read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""
    rest = "\n[AGENTS.md goes on: read the rest from the file.]" if len(notes) > MAX_OUTPUT else ""
    return f"The folder's AGENTS.md says:\n\n{notes[:MAX_OUTPUT]}{rest}"
