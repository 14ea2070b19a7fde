"""Says what a shell command runs, and whether it pushes or is root.

A command can hide that, so this stops only accidents.
"""

import re
from collections.abc import Iterator

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

_BASH = Language(tree_sitter_bash.language())
_WORD = r"""(?: \\?"[^"]*" | '[^']*' | \$\([^)]*\) | `[^`]*` | \\. | \S )++"""
_GIT_OPTION = rf"(?: -[Cc] | --git-dir | --work-tree | --namespace ) \s+ {_WORD} | -{_WORD}"
_RISKY = re.compile(
    rf"""(?<![\w.-]) (?:
        sudo | doas | git ['"]? (?: \s+ (?:{_GIT_OPTION}) )*+ \s+ (?: (?:subtree|lfs) \s+ )? ['"]? (?:push|send-pack)
    ) (?![\w.-])""",
    re.VERBOSE,
)
# These only read, print or store their arguments. Any other program may run them, as `sh -c` and `xargs` do.
_TAKES_TEXT = re.compile(
    rb"(cat|echo|egrep|grep|head|printf|rg|tail|tee|wc|git\s+(add|commit|diff|grep|log|show|status|tag))(\s|$)"
)
_WRITES_A_FILE = re.compile(rb">|\btee\b")
_WRITES_NO_FILE = re.compile(rb"<\s*[\w./-]+|[\d&]?>\s*/dev/null|\d?>&\d")
_LITERALS = ("word", "raw_string", "string_content", "heredoc_content", "heredoc_body")


def parse(command: str) -> Node:
    return Parser(_BASH).parse(command.encode()).root_node


def is_risky(command: str) -> bool:
    """Whether a command may push or run as root.

    In doubt it does, but not for words in a commit message or a search.
    """
    if not _mentions_risk(command):
        return False
    script = bytearray(command.encode())
    root = parse(command)
    for node in [] if root.has_error else _mere_text(root):
        script[node.start_byte : node.end_byte] = b" " * (node.end_byte - node.start_byte)
    return _mentions_risk(script.decode())


def steps_of(command: str) -> list[str] | None:
    """Each simple command, assignment and write to a file in a command. None if it does not parse."""
    root = parse(command)
    return None if root.has_error else list(filter(None, map(_step, _descendants(root))))


def _step(node: Node) -> str | None:
    if node.type == "command":
        words = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
        return b" ".join(word.text or b"" for word in words).decode()
    is_step = (
        node.type in ("variable_assignment", "declaration_command", "unset_command")
        or (node.type == "file_redirect" and not _WRITES_NO_FILE.fullmatch(node.text or b""))
        or (node.type == "heredoc_redirect" and _substitutes(node))
    )
    return (node.text or b"").decode() if is_step else None


def _mentions_risk(script: str) -> bool:
    return _RISKY.search(script.replace("\\\n", " ")) is not None


def _mere_text(root: Node) -> Iterator[Node]:
    """The comments and literals of a script that nothing would run."""
    commands = [node for node in _descendants(root) if node.type == "command"]
    for node in _descendants(root):
        if node.type == "comment" or (node.type in _LITERALS and not node.children and _is_never_run(node, commands)):
            yield node


def _is_never_run(literal: Node, commands: list[Node]) -> bool:
    """Whether every command that a literal may reach, also by substitution, a pipe or a file, takes it as text."""
    receivers, node = [], literal.parent
    while node:
        if node.type == "variable_assignment" or (node.type == "heredoc_redirect" and _substitutes(node)):
            return False
        if node.type == "command":
            receivers.append(node)
        elif node.type in ("pipeline", "redirected_statement"):
            receivers += [each for each in _descendants(node) if each.type == "command" and _may_get(each, node)]
            if _WRITES_A_FILE.search(node.text or b""):
                receivers += [each for each in commands if each.start_byte >= node.end_byte]
        node = node.parent
    return bool(receivers) and all(_TAKES_TEXT.match(receiver.text or b"") for receiver in receivers)


def _substitutes(heredoc: Node) -> bool:
    """Whether a here-document runs commands. The grammar does not find every substitution in one."""
    text = heredoc.text or b""
    return not re.match(rb"""<<-?\s*['"\\]""", text) and re.search(rb"`|\$\(", text) is not None


def _may_get(command: Node, statement: Node) -> bool:
    """Whether a command gets a statement's redirection. In `a && b <<END` only `b` does, despite the grammar."""
    body = statement.child_by_field_name("body")
    return not body or body.type != "list" or command.end_byte >= body.end_byte


def _descendants(root: Node) -> Iterator[Node]:
    unvisited = [root]
    while unvisited:
        yield (node := unvisited.pop())
        unvisited += node.children
