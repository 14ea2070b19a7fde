"""call: code mode for a shell."""

import json
import os
import sys
from argparse import Namespace
from typing import NoReturn

from herdsman.cli.grammar import UsageError
from herdsman.cli.output import print_json
from herdsman.client.endpoint import Endpoint
from herdsman.client.mcp import McpCall
from herdsman.model.fixed_limits import REQUEST_BYTES, request_too_large

_EXAMPLE = """Give one object, such as '{"branch": "fix-login"}'."""


def call(arguments: Namespace) -> None:
    given = _parse(_standard_input() if arguments.given == "-" else os.fsencode(arguments.given))
    print_json(McpCall(Endpoint.resolve(token=None, url=None), arguments.tool, given).run())


def _standard_input() -> bytes:
    given = sys.stdin.buffer.read(REQUEST_BYTES + 1) if sys.stdin else b""
    if len(given) > REQUEST_BYTES:
        raise request_too_large()
    return given


def _parse(raw: bytes) -> dict[str, object]:
    try:
        given = json.loads(raw, parse_constant=_refuse)  # given bytes, it accepts a BOM
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The arguments are not JSON: {error}. {_EXAMPLE}") from error
    if not isinstance(given, dict):
        raise UsageError(f"The arguments are JSON, but no object. {_EXAMPLE}")
    return given


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"it has no {constant}")
