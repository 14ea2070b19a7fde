"""Builds the system prompt: how to work as a coding agent, and the role brief."""

from pathlib import Path


def instructions_for(folder: Path, brief: str) -> str:
    own = Path(__file__).with_suffix(".md").read_text(encoding="utf-8").format(folder=folder)
    return "\n\n".join(section.strip() for section in (own, brief) if section)
