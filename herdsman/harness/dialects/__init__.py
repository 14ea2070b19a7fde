"""How each harness departs from plain ACP."""

from herdsman.harness.dialects.builtin import Builtin
from herdsman.harness.dialects.claude import Claude
from herdsman.harness.dialects.codex import Codex
from herdsman.harness.dialects.gemini import Gemini
from herdsman.harness.dialects.opencode import OpenCode
from herdsman.harness.dialects.pi import Pi
from herdsman.harness.dialects.plain import Dialect
from herdsman.harness.port import Opening, Program

_DIALECTS = {"claude": Claude, "codex": Codex, "opencode": OpenCode, "gemini": Gemini, "pi": Pi, "builtin": Builtin}


def dialect_of(program: Program, opening: Opening) -> Dialect:
    return _DIALECTS.get(program.name, Dialect)(program, opening)
