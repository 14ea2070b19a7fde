import os
import time
from contextlib import asynccontextmanager

import pytest

from herdsman.cli.top.app import Top
from tests.rig.waiting import PATIENCE


class Viewer:
    """The person in front of `top`."""

    def __init__(self, pilot):
        self.pilot, self.app, self.press = pilot, pilot.app, pilot.press

    def text(self, selector=None):
        """What is drawn, in the whole screen or in one pane."""
        lines = [strip.text for strip in self.app.screen._compositor.render_strips()]
        x, y, width, height = self.app.screen.query_one(selector).region if selector else self.app.screen.region
        return "\n".join(line[x : x + width].rstrip() for line in lines[y : y + height])

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (value := condition()):
            assert time.monotonic() < deadline, self.text()
            await self.pilot.pause(0.02)
        return value

    async def sees(self, *words, within=None):
        await self.until(lambda: all(word in self.text(within) for word in words))

    async def is_told(self, words):
        await self.until(lambda: any(words in each.message for each in self.app._notifications))

    async def enters(self, text):
        await self.press(*text, "enter")


@pytest.fixture
def top(herd, monkeypatch):
    monkeypatch.setattr(os, "environ", herd.environment)  # for a hub that it starts

    @asynccontextmanager
    async def open_top(size=(80, 24)):
        async with Top(herd.home).run_test(size=size, notifications=True) as pilot:
            await (viewer := Viewer(pilot)).sees("2 Sessions")
            yield viewer

    return open_top
