"""Runs one command, and turns whatever ends it into words and an exit status."""

import gc
import importlib
import io
import os
import signal
import sys

from herdsman.cli.grammar import UsageError
from herdsman.cli.output import Exit, print_json, warn
from herdsman.cli.parser import build_parser
from herdsman.client.connection import RefusalError
from herdsman.model.errors import Code, HerdsmanError


def main() -> int:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        return _run()
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        for stream in (sys.stdout, sys.stderr):  # otherwise Python complains as it flushes them at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return 128 + signal.SIGPIPE
    finally:
        gc.freeze()  # otherwise Python walks every module once more as it exits


def _run() -> int:
    parser = build_parser(*sys.argv[1:2])
    if "_ARGCOMPLETE" in os.environ:
        importlib.import_module("herdsman.cli.completion").complete(parser)
    try:
        arguments = parser.parse_args()
        module, function = arguments.handler.rsplit(".", 1)
        status: int | None = getattr(importlib.import_module(f"herdsman.cli.{module}"), function)(arguments)
    except UsageError as error:
        _report(HerdsmanError(Code.INVALID_ARGUMENT, str(error)), error.usage)
        return Exit.USAGE
    except HerdsmanError as error:
        _report(error)
        return Exit.FAILED
    except BrokenPipeError:
        raise
    except OSError as error:
        _report(HerdsmanError(Code.UNAVAILABLE, f"{error}. Check that path and its disk, then try again."))
        return Exit.FAILED
    return status or Exit.DONE


def _report(error: HerdsmanError, usage: str = "") -> None:
    if "--json" in sys.argv or sys.argv[1:2] == ["call"]:
        print_json({"hub": error.hub if isinstance(error, RefusalError) else None, "error": error.as_json()})
    else:
        warn(f"{usage}herdsman: {error.message}")
