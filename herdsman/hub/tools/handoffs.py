"""The tool with which a Lead or an Agent sends files along with its result."""

from pydantic import Field

from herdsman.hub.arguments import Paths
from herdsman.hub.call import ToolContext
from herdsman.hub.declare import tool
from herdsman.model.api.tools import Handoff
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.validation import StrictModel
from herdsman.store.transaction import Tx

_MOST_FILES = 100  # with one result


class AttachHandoff(StrictModel):
    files: Paths = Field(min_length=1)


@tool()
async def attach_handoff(call: ToolContext, arguments: AttachHandoff) -> Handoff:
    """Send files with your next result, such as a log or a long report. Each is copied as it is now."""
    files = await call.read_files(arguments.files)

    def attach(tx: Tx) -> Handoff:
        caller = call.authorize(tx)
        refs = call.keep_files(tx, files)
        caller.handoff = list(dict.fromkeys([*caller.handoff, *refs]))
        if len(caller.handoff) > _MOST_FILES:
            cause = f"A result takes {_MOST_FILES} files, and these would make {len(caller.handoff)}"
            raise HerdsmanError(
                Code.LIMIT, f"{cause}. Those that you attached earlier stay. Name the rest in your report."
            )
        return {"evidence": refs}

    return await call.transact(attach)
