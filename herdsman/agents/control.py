"""An owner's hold on an Agent that is at work."""

from herdsman.agents.lookup import OnAgent, agent_handle, unfinished_agent
from herdsman.door.arguments import Files, Text
from herdsman.door.call import Call
from herdsman.door.declarations import tool
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.messages import Kind
from herdsman.model.returns import AgentHandle, Sent
from herdsman.model.states import TurnEnding
from herdsman.sessions import lifecycle, questions, reception
from herdsman.sessions.lookup import open_turn
from herdsman.sessions.supervision import handle_of
from herdsman.store.tables import Session
from herdsman.store.transaction import Tx


class TellAgent(OnAgent):
    message: Text


class TellAgentWithFiles(TellAgent):
    files: Files


@tool()
async def steer_agent(call: Call, arguments: TellAgentWithFiles) -> Sent:
    """Add to what an Agent is doing. It reads this between two steps, and does not stop."""
    files = await call.read_files(arguments.files)

    def steer(tx: Tx) -> Sent:
        agent = unfinished_agent(tx, call, arguments.agent)
        reception.check_room(tx, agent, call.settings_of(agent.project))
        sent = call.send(tx, agent, Kind.INSTRUCTION, arguments.message, files, gives_work=True)
        if agent.question_id:
            sent["hint"] = f"{agent.label} has asked you a question, and reads this only once you call reply_agent."
        return sent

    return await call.transact(steer)


@tool()
async def interrupt_agent(call: Call, arguments: TellAgent) -> Sent:
    """Cancel what an Agent is doing, and tell it what to do instead. Changes that it has made stay."""

    def interrupt(tx: Tx) -> Sent:
        agent = unfinished_agent(tx, call, arguments.agent)
        questions.close(tx, agent)
        if open_turn(tx, agent):
            agent.turn_ending = TurnEnding.INTERRUPTED
        return call.send(tx, agent, Kind.INSTRUCTION, arguments.message, {}, gives_work=True)

    return await call.transact(interrupt)


@tool()
async def reply_agent(call: Call, arguments: TellAgentWithFiles) -> Sent:
    """Answer an Agent's `question`. It does nothing until you have, and takes your reply as the answer."""
    files = await call.read_files(arguments.files)

    def reply(tx: Tx) -> Sent:
        agent = unfinished_agent(tx, call, arguments.agent)
        if not agent.question_id:
            raise HerdsmanError(Code.CONFLICT, f"{agent.label} has no open question. To reach it, call steer_agent.")
        questions.close(tx, agent)
        return call.send(tx, agent, Kind.REPLY, arguments.message, files, gives_work=True, **handle_of(agent))

    return await call.transact(reply)


@tool()
async def stop_agent(call: Call, arguments: OnAgent) -> AgentHandle:
    """End an Agent and all below it. No result follows, and changes that it has made stay."""

    def stop(tx: Tx) -> Session:
        agent = unfinished_agent(tx, call, arguments.agent)
        if call.caller.attached or open_turn(tx, call.caller):
            lifecycle.end(tx, agent)
        else:  # a script did it between two turns, and a result that waited for this Agent needs one to end
            lifecycle.dismiss(tx, agent, "you stopped it")
        return agent

    agent = await call.transact(stop)
    await lifecycle.wait_until_stopped(call.services.store, agent)
    return agent_handle(agent)
