"""Files that go upward with a result."""

from pydantic import Field

from herdsman.door.arguments import Paths
from herdsman.door.call import Call
from herdsman.door.declarations import tool
from herdsman.model.returns import Handoff
from herdsman.model.shapes import Shape
from herdsman.store.transaction import Tx


class AttachHandoff(Shape):
    files: Paths = Field(min_length=1)


@tool()
async def attach_handoff(call: Call, arguments: AttachHandoff) -> Handoff:
    """Send files with your next result, such as a log or a long report. Each is copied as it is now."""
    files = await call.read_files(arguments.files)

    def attach(tx: Tx) -> Handoff:
        caller = call.authorize(tx)
        refs = call.keep_files(tx, files)
        caller.handoff = list(dict.fromkeys([*caller.handoff, *refs]))
        return {"evidence": refs}

    return await call.transact(attach)
