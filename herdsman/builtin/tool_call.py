"""Takes one tool call from start to end: shows it to the client, asks permission, runs it and records it."""

import uuid
from collections.abc import Mapping

from acp import Client, schema
from pydantic import ValidationError
from pydantic_ai import ToolCallPart

from herdsman.builtin.conversation import Conversation
from herdsman.builtin.tool import Action, Output, Tool, ToolError

_NEEDS_PERMISSION: frozenset[schema.ToolKind] = frozenset({"edit", "execute"})
_ALLOW = schema.PermissionOption(option_id="allow", name="Allow", kind="allow_once")
_REJECT = schema.PermissionOption(option_id="reject", name="Reject", kind="reject_once")
_REJECTED = "Permission was refused, so nothing was done. Do not try to get the same effect another way."


async def run_tool_call(
    call: ToolCallPart, tools: Mapping[str, Tool], client: Client, conversation: Conversation
) -> None:
    """Run a call, and add its result to the conversation. Any failure becomes the result, for the model to read."""
    call_id = uuid.uuid4().hex  # local models reuse their IDs, and ACP needs one unique in the session
    action = _action_for(call, tools)
    shown = schema.ToolCallUpdate(
        tool_call_id=call_id,
        title=action.title,
        kind=action.kind,
        status="in_progress",
        locations=[schema.ToolCallLocation(path=str(action.path))] if action.path else None,
        raw_input=call.args_as_dict(),
    )
    await client.session_update(conversation.id, schema.ToolCallStart(**dict(shown)))

    status: schema.ToolCallStatus = "failed"
    try:
        if action.kind in _NEEDS_PERMISSION:
            await _get_permission(client, conversation.id, shown)
        result = await action.run()
        status = "completed"
    except ToolError as error:
        result = str(error)
    except Exception as error:
        result = f"{call.tool_name} failed: {type(error).__name__}: {error}"

    # Save before any await: a cancel there would lose the result, and the messages that it carries.
    output = result if isinstance(result, Output) else Output(result)
    conversation.add_result(call, output)
    content = schema.ContentToolCallContent(content=schema.TextContentBlock(text=output.text))
    await client.session_update(
        conversation.id, schema.ToolCallProgress(tool_call_id=call_id, status=status, content=[content])
    )


def _action_for(call: ToolCallPart, tools: Mapping[str, Tool]) -> Action:
    if call.tool_name not in tools:
        return _refusal(call, f"There is no tool {call.tool_name}. The tools are: {', '.join(tools)}.")
    try:
        return tools[call.tool_name].prepare(call.args_as_dict(raise_if_invalid=True))
    except ValidationError as error:
        problems = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        return _refusal(call, f"Invalid arguments: {problems}")
    except (ValueError, AssertionError) as error:  # pydantic-ai asserts that the arguments are an object
        return _refusal(call, f"Invalid arguments: {error}")


def _refusal(call: ToolCallPart, reason: str) -> Action:
    """Return an action that only fails, so that the client sees a malformed call as it sees any other."""

    async def refuse() -> str:
        raise ToolError(reason)

    return Action(call.tool_name, "other", refuse)


async def _get_permission(client: Client, session_id: str, call: schema.ToolCallUpdate) -> None:
    outcome = (await client.request_permission(session_id, call, [_ALLOW, _REJECT])).outcome
    if not isinstance(outcome, schema.AllowedOutcome) or outcome.option_id != _ALLOW.option_id:
        raise ToolError(_REJECTED)
