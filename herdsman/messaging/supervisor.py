"""The way up the hierarchy."""

from herdsman.delivery import mailbox
from herdsman.door.arguments import Files, Text
from herdsman.door.call import Call
from herdsman.door.declarations import tool
from herdsman.model.answers import Answer
from herdsman.model.errors import Code, HerdsmanError, listing
from herdsman.model.messages import Kind
from herdsman.model.roles import Role
from herdsman.model.shapes import Shape
from herdsman.sessions.lookup import live_sessions
from herdsman.store.tables import Session
from herdsman.store.transaction import Tx


class MessageSupervisor(Shape):
    message: Text
    files: Files


@tool()
async def message_supervisor(call: Call, arguments: MessageSupervisor) -> Answer:
    """Send your supervisor, which is an agent and not the person, a question or news. It does not wait:
    any answer comes as a message."""
    files = await call.read_files(arguments.files)

    def send(tx: Tx) -> Answer:
        caller = call.authorize(tx)
        refs = call.keep_files(tx, files)
        sent = mailbox.send(
            tx, _supervisor_of(tx, caller), Kind.MESSAGE, arguments.message, sender=caller, evidence=refs
        )
        return {"id": sent.id, "status": sent.state}

    return await call.transact(send)


def _supervisor_of(tx: Tx, session: Session) -> mailbox.Mailbox:
    project = session.project
    # An assigned Lead writes to the seat even while it is empty, and so never to the Chief.
    if project and session.role is Role.LEAD and (session.assignment or mailbox.manager_of(tx, project)):
        return project
    if chiefs := live_sessions(tx, Session.role == Role.CHIEF):
        return chiefs[0]
    others = listing(each.name for each in live_sessions(tx, Session.project_id == session.project_id))
    raise HerdsmanError(
        Code.OFFLINE, f"You have no supervisor now, so tell the person in your answer. Live in your project: {others}."
    )
