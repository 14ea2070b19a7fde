"""Finds peers, and writes to them."""

from typing import Literal

from pydantic import Field

from herdsman.door.arguments import Files, Text, Word
from herdsman.door.call import Call, Copies
from herdsman.door.declarations import tool
from herdsman.door.talk import talk
from herdsman.model.errors import HerdsmanError
from herdsman.model.messages import Delivery
from herdsman.model.returns import Broadcast, PeerRow, Peers, Sent, SentToPeer
from herdsman.model.shapes import Shape
from herdsman.model.states import MessageState
from herdsman.peers.lookup import Listing, page_of_others, unended_session, within_reach
from herdsman.sessions import reception
from herdsman.sessions.rows import session_row
from herdsman.store.tables import Session
from herdsman.store.transaction import Tx

_ALL_PEERS = "*"


class MessagePeer(Shape):
    session: Word = Field(description='An ID or an exact name. "*" is every peer, in every project')
    message: Text
    delivery: Literal["now", "idle", "quiet"] = Field(  # an enum would be a `$ref`, which not every model's API takes
        "now", description="`now`: between its steps. `idle`: after its turn. `quiet`: starts no turn"
    )
    notify_when_idle: bool = Field(False, description="Get one `session-status` when it next goes idle, or ends")
    files: Files


@tool(read_only=True)
async def list_peers(call: Call, arguments: Listing) -> Peers:
    """The other sessions with your role, in every project. `inbound` is what each does with a message. Do not poll."""

    def look(tx: Tx) -> Peers:
        caller = call.still_here(tx)
        others, after = page_of_others(tx, call, arguments)
        peers: list[PeerRow] = [
            {**session_row(tx, peer), "inbound": reception.inbound_for(caller, peer, call.settings_of(peer.project))}
            for peer in filter(call.judge(tx), others)
        ]
        return {"self": session_row(tx, caller), "peers": peers, "after": after}

    return await call.transact(look)


@tool()
async def message_peer(call: Call, arguments: MessagePeer) -> Sent | Broadcast:
    """Tell or ask a peer something, in words that need none of your context. Any answer comes as a message: meanwhile,
    go on with work that is safe without it."""
    files = await call.read_files(arguments.files)

    def send(tx: Tx, peer: Session, copies: Copies) -> Sent:
        delivery = Delivery(arguments.delivery)
        return talk(tx, call, peer, arguments.message, copies, delivery=delivery, notify=arguments.notify_when_idle)

    def try_to_send(tx: Tx, peer: Session, copies: Copies) -> SentToPeer:
        row: SentToPeer = {"session": peer.id, "name": peer.name, "id": None, "status": MessageState.REFUSED}
        try:
            return {**row, **send(tx, peer, copies)}
        except HerdsmanError as refusal:  # which must not cost the others theirs
            return {**row, "hint": refusal.message}

    def broadcast(tx: Tx) -> Broadcast:
        peers, refs = within_reach(tx, call), dict.fromkeys(call.keep_files(tx, files))
        return {"sent": [try_to_send(tx, peer, refs) for peer in peers]}

    if arguments.session == _ALL_PEERS:
        return await call.transact(broadcast)
    return await call.transact(lambda tx: send(tx, unended_session(tx, call, arguments.session), files))
