"""Says which files, checkouts and branches a shell command would change, as far as its text shows.

It follows `cd`, variables and `sh -c`, but reads no script and no program. So it stops only accidents.
"""

import itertools
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from tree_sitter import Node

from herdsman.policy.git_commands import Change, Subject, changes_by_git
from herdsman.policy.shell import parse

_UNKNOWN = "\ufffd"  # stands for the part of a word that only running the command would show
_NEW_TEMPORARY_PATH = "/mktemp"
_LONGEST_WORD = 100_000  # a variable that is doubled again and again would fill the memory
_DEEPEST_SCRIPT = 5
_OWN_SHELL = ("subshell", "command_substitution", "process_substitution", "pipeline", "function_definition")
_WRAPPERS = ("builtin", "command", "doas", "env", "exec", "nice", "nohup", "sudo", "time", "timeout", "xargs")
_WRITE_TO_EACH = ("chmod", "mkdir", "mv", "rm", "rmdir", "tee", "touch", "truncate", "unlink")
_WRITE_TO_LAST = ("cp", "install", "ln", "rsync")
_WRITING_REDIRECTS = (">", ">>", ">|", "&>", "&>>")
_IN_PLACE = re.compile(r"-[a-zA-Z]{0,2}i|--in-place")


@dataclass
class _Shell:
    """What a shell remembers from one command to the next. `PWD` and `OLDPWD` are among its variables."""

    variables: dict[str, str]
    depth: int = 0
    pushed: tuple[str, ...] = ()  # the folders that `popd` goes back to

    def child(self, *, deeper: bool = False) -> "_Shell":
        return _Shell(dict(self.variables), self.depth + deeper, self.pushed)

    def path(self, *names: str) -> str:
        return posixpath.normpath(posixpath.join(self.variables["PWD"], *names))[:_LONGEST_WORD]

    def change_folder(self, name: str) -> None:
        folder = self.variables.get("OLDPWD", _UNKNOWN) if name == "-" else self.path(name)
        self.variables |= {"OLDPWD": self.variables["PWD"], "PWD": folder}

    def assign(self, assignment: Node) -> None:
        name, *value = assignment.named_children
        self.variables[(name.text or b"").decode()] = "".join(map(self.expand, value))

    def expand(self, node: Node) -> str:
        """Return the text of a word once its quotes are gone and its variables are replaced."""
        text = (node.text or b"").decode()
        match node.type:
            case "raw_string":
                return text[1:-1]
            case "word" | "number":
                home = self.variables.get("HOME", _UNKNOWN)
                return re.sub(r"\\(.)|^~(?=/|$)", lambda found: found[1] or home, text)
            case "simple_expansion" | "expansion":
                return self.variables.get(text.strip("${}"), _UNKNOWN)
            case "command_substitution" if text.startswith(("$(mktemp", "`mktemp")):
                return _NEW_TEMPORARY_PATH
            case "string_content":
                return re.sub(r'\\([$`"\\])', r"\1", text)
            case "string" | "concatenation" | "command_name":
                return "".join(self._pieces(node))[:_LONGEST_WORD]
        return _UNKNOWN

    def _pieces(self, node: Node) -> Iterator[str]:
        for before, child in itertools.pairwise([None, *node.children]):
            if before and child:  # a line break in a string belongs to no child
                yield "\n" * (child.start_point.row - before.end_point.row)
            if child and child.is_named:
                yield self.expand(child)


def changes_by(command: str, folder: Path, environment: Mapping[str, str]) -> set[Change]:
    """List what a command would change if it were run in this folder."""
    return set(_in_script(command, _Shell({**environment, "PWD": str(folder)})))


def _in_script(script: str, first: _Shell) -> Iterator[Change]:
    unvisited = [(parse(script), first)] if first.depth < _DEEPEST_SCRIPT else []
    while unvisited:
        node, shell = unvisited.pop()
        if node.type in _OWN_SHELL:
            shell = shell.child()
        elif node.type == "variable_assignment":
            shell.assign(node)
        elif node.type == "file_redirect" and any(each.type in _WRITING_REDIRECTS for each in node.children):
            yield from _to_files(list(map(shell.expand, node.children_by_field_name("destination")))[:1], shell)
        elif node.type == "command":
            words = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
            expanded = list(map(shell.expand, words))
            for assignment in (each for each in node.children if each.type == "variable_assignment"):
                (shell := shell.child()).assign(assignment)  # it lasts for this command only
            yield from _by_command(expanded, shell)
        unvisited += ((child, shell) for child in reversed(node.named_children))


def _by_command(words: list[str], shell: _Shell) -> Iterator[Change]:
    if words and posixpath.basename(words[0]) in _WRAPPERS:
        words = list(itertools.dropwhile(_is_a_wrappers_word, words))
    program, *arguments = words or [""]
    names = [word for word in arguments if word == "-" or not word.startswith("-")]
    match program := posixpath.basename(program):
        case "cd" | "pushd":
            shell.pushed += (shell.variables["PWD"],) * (program == "pushd")
            shell.change_folder(names[0] if names else shell.variables.get("HOME", _UNKNOWN))
        case "popd" if shell.pushed:
            shell.change_folder(shell.pushed[-1])
            shell.pushed = shell.pushed[:-1]
        case "git":
            for subject, folders, branch in changes_by_git(["-C", shell.variables.get("GIT_DIR", ""), *arguments]):
                yield Change(subject, _known(shell.path(*folders)), branch)
        case "eval":
            yield from _in_script(" ".join(arguments), shell.child(deeper=True))
        case "bash" | "dash" | "sh" | "zsh":
            scripts = (word for option, word in itertools.pairwise(arguments) if re.fullmatch(r"-[a-z]*c", option))
            yield from _in_script(next(scripts, ""), shell.child(deeper=True))
        case _:
            yield from _to_files(_written_by(program, arguments, names), shell)


def _is_a_wrappers_word(word: str) -> bool:
    """Whether a word is a wrapper such as `timeout`, or one of its options, variables or numbers."""
    return posixpath.basename(word) in _WRAPPERS or bool(re.fullmatch(r"-.*|\w+=.*|[\d.]+[smhd]?", word))


def _written_by(program: str, arguments: list[str], names: list[str]) -> list[str]:
    if program in ("sed", "perl") and any(map(_IN_PLACE.match, arguments)):
        return names[1:]
    if program in _WRITE_TO_LAST:
        into = [word for option, word in itertools.pairwise(arguments) if re.fullmatch("-[a-z]*t", option)]
        return into if into and program != "rsync" else names[1:][-1:] or ["."]
    return names if program in _WRITE_TO_EACH else []


def _to_files(names: list[str], shell: _Shell) -> Iterator[Change]:
    for name in names:
        # Where only the end of a path is unknown, its folder still tells whose it is.
        if not name.startswith(_UNKNOWN) and _known(shell.path(name.partition(_UNKNOWN)[0])):
            yield Change(Subject.FILE, Path(shell.path(name)))


def _known(path: str) -> Path | None:
    return None if _UNKNOWN in path else Path(path)
