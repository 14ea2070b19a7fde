"""The demo's model. It keeps no state, so a request that comes twice gets the same reply."""

from herdsman.demo.history import History
from herdsman.demo.lead import play_lead
from herdsman.demo.manager import play_manager
from herdsman.demo.model_server import Reply, Request


def play(request: Request) -> Reply:
    part = play_manager if "delegate_work" in request.tools else play_lead
    return part(History(request.messages))
