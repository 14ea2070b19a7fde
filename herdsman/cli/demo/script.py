"""The demo's model. It keeps no state, so a request that comes twice gets the same reply."""

from herdsman.cli.demo.history import History
from herdsman.cli.demo.lead import play_lead
from herdsman.cli.demo.manager import play_manager
from herdsman.cli.demo.model_server import Reply, Request
from herdsman.cli.demo.reviewer import play_reviewer


def play(request: Request) -> Reply:
    history = History(request.messages)
    if "delegate_work" in request.tools:
        return play_manager(history)
    return play_reviewer(history) if "ask_owner" in request.tools else play_lead(history)
