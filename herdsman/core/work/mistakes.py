"""Names what a branch holds by mistake, though it may merge cleanly and pass the check."""

import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass

import anyio

from herdsman.adapters.git import submodules
from herdsman.adapters.git.branch_content import BranchContent, ChangedFile
from herdsman.adapters.git.checkout import Checkout
from herdsman.adapters.git.command import GitError
from herdsman.adapters.git.repository import Repository
from herdsman.adapters.workspace.copying import copied_among
from herdsman.adapters.workspace.interface import Workspace
from herdsman.core.services import Services
from herdsman.model.errors import HerdsmanError, join_names
from herdsman.model.fixed_limits import MIB
from herdsman.model.text import one_line, well_formed
from herdsman.store.tables import Assignment

Found = dict[str, list[str]]  # what is wrong, with the files that it is wrong with

LOST_SUBMODULE_COMMIT = "A submodule points at a commit that is not pushed, as far as this repository shows"

_PATIENCE_SECONDS = 20
_LARGE_MIB = 10
_MOST_NAMED = 5
_MOST_LINKS_READ = 50
_NAME_LENGTH = 120
_GENERATED = re.compile(r"(?:^|/)(?:node_modules/|__pycache__/|pyvenv\.cfg$|\.DS_Store$)|\.(?:orig|rej)$")
_STORED_WITH = {"lfs": "^version https://git-lfs", "git-crypt": "GITCRYPT"}  # by filter


@dataclass(frozen=True)
class Mistake:
    problem: str
    names: list[str]

    @property
    def text(self) -> str:
        names = (one_line(well_formed(name), _NAME_LENGTH) for name in self.names)
        return f"Warning: {self.problem}: {join_names(names, _MOST_NAMED)}"


async def find_mistakes(services: Services, assignment: Assignment, baseline: str, head: str) -> list[Mistake]:
    """Look through a branch. If Git fails or takes long, that is one more warning, and stops no result and no merge."""
    content, found = BranchContent(assignment.project.root, baseline, head), Found()
    patterns = (await services.config.last_valid(assignment.project)).worktrees.copy_
    workspace, is_complete = services.workspaces.worktree(assignment) if assignment.worktree else None, False
    with suppress(HerdsmanError), anyio.move_on_after(_PATIENCE_SECONDS):
        async for more in _findings(content, workspace, patterns):
            found |= more
        is_complete = True
    if not is_complete:
        found["Git failed or took too long, so the search for mistakes is not complete"] = [assignment.branch]
    return [Mistake(problem, names) for problem, names in found.items() if names]


async def _findings(
    content: BranchContent, workspace: Workspace | None, copy_patterns: list[str]
) -> AsyncIterator[Found]:
    """Yield what each search finds. A goal's branch has no workspace, and its parts were searched as they joined it."""
    files = await content.changed_files()
    if workspace:
        yield await _in_submodules(content, workspace, [file for file in files if file.is_submodule])
    yield await _in_text(content, workspace)
    yield {
        "A symbolic link leads out of the repository": await _links_leading_out(content, files),
        f"A file of {_LARGE_MIB} MiB or more would stay in the history": await content.large_files(_LARGE_MIB * MIB),
    }
    if added := [file.name for file in files if not file.old]:
        yield {
            "One of the person's local files, which `copy` gave the worktree, is committed": (
                await copied_among(added, content.root, copy_patterns)
            ),
            "A generated or leftover file is committed": list(filter(_GENERATED.search, added)),
            "Names differ only in case, so macOS and Windows cannot check out both": await _clashing(content, added),
        }
    if files and workspace and not workspace.machine:
        yield await _against_the_rules(content, Checkout(workspace.path), files)


async def _in_submodules(content: BranchContent, workspace: Workspace, links: list[ChangedFile]) -> Found:
    registered = await submodules.registered(content.root, content.head) if links else {}
    unregistered, lost, moved_back = [], [], []
    for link in links:
        if link.name not in registered:
            unregistered.append(link.name)
        elif not await workspace.submodule_commit_exists_outside(link.name, link.new):
            lost.append(link.name)
        with suppress(GitError):  # the person's checkout need not have the submodule
            if link.old and await Repository(content.root / link.name).contains(link.old, link.new):
                moved_back.append(link.name)
    return {
        "A nested repository is committed as a submodule that .gitmodules lacks, with none of its files": unregistered,
        LOST_SUBMODULE_COMMIT: lost,
        "A submodule is moved back to an older commit, as `git commit --all` does after a merge": moved_back,
    }


async def _in_text(content: BranchContent, workspace: Workspace | None) -> Found:
    """Find text that the branch adds to files which, in the target, have none of its kind."""
    patterns: dict[str, tuple[str, ...]] = {
        "Conflict markers are committed": ("^<<<<<<< ", "^>>>>>>> "),
        "A private key is committed": ("^-----BEGIN [A-Z ]*PRIVATE KEY",),
    }
    if workspace:
        worktree = re.sub(r"[^\w-]", ".", workspace.path.name)  # it ends in random digits
        patterns["A file has the path of the worktree, which will be removed"] = (f"/{worktree}",)
    any_of_them = "|".join(each[0] for each in patterns.values())
    names = [file.name for file in await content.changed_files(f"-G{any_of_them}")]
    return {
        problem: sorted(
            await content.holding(content.head, names, *each) - await content.holding(content.base, names, *each)
        )
        for problem, each in patterns.items()
    }


async def _links_leading_out(content: BranchContent, files: list[ChangedFile]) -> list[str]:
    def leads_out(name: str, target: str) -> bool:
        return posixpath.normpath(posixpath.join(posixpath.dirname(name), target)).split("/")[0] in ("", "..")

    links = [file for file in files if file.is_link][:_MOST_LINKS_READ]
    return [link.name for link in links if leads_out(link.name, await content.link_target(link))]


async def _clashing(content: BranchContent, added: list[str]) -> list[str]:
    def folded(name: str) -> str:
        return unicodedata.normalize("NFC", name).casefold()

    counts = Counter(map(folded, await content.all_names()))
    return [name for name in added if counts[folded(name)] > 1]


async def _against_the_rules(content: BranchContent, checkout: Checkout, files: list[ChangedFile]) -> Found:
    """Find files that go against the worktree's own .gitignore and .gitattributes."""
    ignored = set(await checkout.tracked_though_ignored())
    found = {
        "A file that Git is told to ignore is committed": [f.name for f in files if not f.old and f.name in ignored]
    }
    filters = await checkout.filters_of([file.name for file in files if not (file.is_link or file.is_submodule)])
    for program, sign in _STORED_WITH.items():
        names = [name for name, its_filter in filters.items() if its_filter.startswith(program)]
        if (
            program == "git-crypt"
            and names
            and not await Repository(content.root).setting(f"filter.{filters[names[0]]}.smudge")
        ):
            found["An encrypted file is changed while the repository is locked, so it may no longer decrypt"] = names
            continue
        raw = await content.holding(content.head, names, ".") - await content.holding(content.head, names, sign)
        found[f"A file is committed as it is, without its `{program}` filter"] = sorted(raw)
    return found
