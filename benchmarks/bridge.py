"""The stdio bridge, as an agent program starts it."""

import itertools
import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

from benchmarks.stage import BIN, Stage
from herdsman.model.answers import JsonObject

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}


class Bridge:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self._process = process
        self._ids = itertools.count()
        self.ask("initialize", **HELLO)

    @property
    def megabytes(self) -> float:
        return psutil.Process(self._process.pid).memory_info().rss / 1e6

    def ask(self, method: str, **params: object) -> JsonObject:
        assert self._process.stdout
        request = {"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params}
        print(json.dumps(request), file=self._process.stdin, flush=True)
        result: JsonObject = json.loads(self._process.stdout.readline())["result"]
        return result


@contextmanager
def bridge(stage: Stage, environment: dict[str, str]) -> Iterator[Bridge]:
    """Yield a bridge that has answered `initialize`. With no token in the environment, it has joined as a Lead."""
    pipe, command = subprocess.PIPE, [str(BIN / "herdsman"), "mcp"]
    with subprocess.Popen(
        command, cwd=stage.repository, env=environment, stdin=pipe, stdout=pipe, text=True
    ) as process:
        yield Bridge(process)
