"""Over random hierarchies, and with a policy that permits everything, control crosses one direct edge and no more."""

import random
from dataclasses import dataclass

import pytest

from herdsman.model.errors import HerdsmanError

CALLS = 60
TO_AN_AGENT = {
    "steer_agent": lambda target: {"agent": target.player.id, "message": "Do this."},
    "interrupt_agent": lambda target: {"agent": target.player.id, "message": "Do that."},
    "reply_agent": lambda target: {"agent": target.player.id, "message": "Yes."},
    "continue_agent": lambda target: {"session": target.player.id, "task": "More."},
    "stop_agent": lambda target: {"agent": target.player.id},
    "inspect_agent": lambda target: {"agent": target.player.id},
    "read_agent_transcript": lambda target: {"agent": target.player.id},
}
TO_STAFF = {
    "message_staff": lambda target: {"session": target.player.id, "message": "Do this."},
    "inspect_staff": lambda target: {"session": target.player.id},
    "read_staff_transcript": lambda target: {"session": target.player.id},
}
TO_A_BRANCH = {
    "resume_work": lambda target: {"branch": target.branch or "none", "instruction": "More."},
    "stop_lead": lambda target: {"branch": target.branch or "none"},
}
TOOLS = TO_AN_AGENT | TO_STAFF | TO_A_BRANCH


@dataclass(eq=False)
class Node:
    player: object
    above: list  # those with a direct edge to it
    tools: dict  # with which they may use that edge
    branch: str | None = None
    owns: bool = False

    def is_under(self, other):
        return self is other or (self.tools is TO_AN_AGENT and self.above[0].is_under(other))


def grow(herd, chance):
    herd.define("planner", "agents: '*'")
    nodes = [chief := Node(herd.join("chief"), [], {})]
    for repo in (herd.repo, herd.new_repo("other")):
        nodes.append(manager := Node(herd.join("manager", repo), [chief], TO_STAFF))
        for _ in range(chance.randint(1, 2)):
            if chance.random() < 0.5:
                nodes.append(Node(herd.join("lead", repo), [manager, chief], TO_STAFF, owns=True))
            else:
                branch = f"work-{len(nodes)}"
                nodes.append(Node(herd.lead(manager.player, branch), [manager], TO_STAFF | TO_A_BRANCH, branch, True))
    for _ in range(6):
        # The newest more often, so that trees grow deep.
        owner = chance.choice([node for node in nodes if node.owns][-chance.randint(1, 4) :])
        definition = chance.choice(["planner", "planner", "scout"])
        agent = herd.agent(owner.player, definition=definition)
        nodes.append(Node(agent, [owner], TO_AN_AGENT, owns=definition == "planner"))
    return nodes


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_no_call_controls_a_session_across_more_than_one_edge(herd, seed):
    herd.configure("[limits]\ndepth = 6")
    herd.add_policy("permit (principal, action, resource);")
    chance = random.Random(seed)
    nodes = grow(herd, chance)
    calls = [(caller, tool, target) for caller in nodes for tool in TOOLS for target in nodes if caller is not target]
    rightful = [
        (caller, tool, target) for caller, tool, target in calls if caller in target.above and tool in target.tools
    ]
    # Those that have the tool and are near the target are the likeliest to get through.
    listed = {node: node.player.tools() for node in nodes}
    wrongful = [call for call in calls if call not in rightful]
    armed = [call for call in wrongful if call[1] in listed[call[0]]]
    near = [call for call in armed if any(call[2].is_under(node) for node in nodes if call[0] in (node, *node.above))]

    before = herd.events("message.queued"), herd.events("session.vanished"), herd.events("session.paused")
    for caller, tool, target in near + chance.sample(armed, CALLS) + chance.sample(wrongful, CALLS):
        with pytest.raises(HerdsmanError) as refusal:
            caller.player.call(tool, **TOOLS[tool](target))
        assert refusal.value.code in ("denied", "not_found"), (tool, refusal.value.message)
    assert (herd.events("message.queued"), herd.events("session.vanished"), herd.events("session.paused")) == before

    # From the leaves up, with the stops last, so that no caller has been ended before its call.
    rightful.sort(key=lambda call: (-nodes.index(call[2]), call[1].startswith("stop")))
    for caller, tool, target in rightful:
        try:
            caller.player.call(tool, **TOOLS[tool](target))
        except HerdsmanError as error:
            assert (tool, error.code) in (("reply_agent", "conflict"), ("continue_agent", "conflict"))  # noqa: PT017
