"""Role briefs: who a session is, whom it answers to and how to use its tools. The prose is beside this file."""

from importlib import resources
from string import Template

from herdsman.model.messages import defused
from herdsman.store.tables import Session


def brief_for(session: Session, instructions: str) -> str:
    """`instructions` are the person's own for this role."""
    facts = {"name": session.name, "folder": str(session.folder), "tag": session.tag}
    if work := session.assignment:
        facts |= {"branch": work.branch, "target": work.target}
    parts = ("assigned_lead" if work else session.role, "messages", "attached" if session.attached else "managed")
    prose = "\n".join(resources.files(__name__).joinpath(f"{part}.md").read_text(encoding="utf-8") for part in parts)
    own = f"\nThe person's instructions for your role:\n{instructions.strip()}\n" if instructions.strip() else ""
    return defused(Template(prose).substitute(facts) + own)
