"""The demo's model. The script keeps no state, so a repeated request gets the same reply."""

from herdsman.cli.demo.history import History
from herdsman.cli.demo.lead import play_lead
from herdsman.cli.demo.manager import play_manager
from herdsman.cli.demo.model_server import Reply, Request
from herdsman.cli.demo.reviewer import play_reviewer


def play(request: Request) -> Reply:
    """Reply as the Manager, a Lead or a reviewer. The tools on offer show which of them is asking."""
    history = History(request.messages)
    if "delegate_work" in request.tools:
        return play_manager(history)
    return play_reviewer(history) if "ask_owner" in request.tools else play_lead(history)
