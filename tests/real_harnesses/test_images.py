"""An image that was sent as evidence reaches each program's model as an image."""

import json
from base64 import b64encode

from tests.real_harnesses.seat import Seat
from tests.rig.images import png


def test_a_lead_sees_the_screenshot_of_its_task(herd, manager, program, cast):
    model = cast(program)
    (herd.repo.path / "screen.png").write_bytes(png())
    task = {"task": "Match it.", "branch": "work", "files": ["screen.png"]}
    manager.delegate_work(**task, harness=program.name, model=program.model)
    lead = Seat(herd, model, "work")
    assert 'evidence="e1"' in lead.listen()
    shown = lead.use(program.mcp("read_evidence", ref="e1"))
    b = lead.request.body
    print(json.dumps((b.get("messages") or b.get("input") or b.get("contents"))[-2:])[-1500:])
    assert "herdsman evidence e1 --output" in shown
    assert b64encode(png()).decode() in shown
