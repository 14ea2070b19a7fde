"""Gives a worktree the files that the primary checkout has and Git does not."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

import anyio

from herdsman.adapters.git.checkout import Checkout
from herdsman.adapters.git.worktrees import delete
from herdsman.model.errors import Code, HerdsmanError


async def copy_untracked(source: Path, folder: Path, patterns: Sequence[str], *, overwrite: bool = False) -> None:
    """What is in `folder` already stays as it is. With `overwrite`, its untracked matches become those of `source`."""
    if not patterns:
        return
    await copy_matches(source, folder, patterns, await tracked_in(source), overwrite=overwrite)


async def copy_matches(
    source: Path, folder: Path, patterns: Sequence[str], tracked_in_source: set[str], *, overwrite: bool
) -> None:
    # A file that only `source` tracks was deleted by the branch, and a check must not find it again.
    tracked = tracked_in_source | await tracked_in(folder)

    def is_replaceable(copy: Path) -> bool:
        name = copy.relative_to(folder)
        is_inside = copy.parent.resolve().is_relative_to(folder.resolve())
        return is_inside and str(name) not in tracked and name.parts[0] != ".git"

    def copy_all() -> None:
        copies = {folder / file.relative_to(source): (file, follow) for file, follow in matches(source, patterns)}
        for stale, _ in list(matches(folder, patterns)) if overwrite else ():
            if stale not in copies and is_replaceable(stale):
                stale.unlink(missing_ok=True)
        for copy, (file, follow) in copies.items():
            is_there = copy.is_symlink() or copy.exists()
            is_wanted = not is_there or (
                overwrite and _fingerprint(copy, follow=False) != _fingerprint(file, follow=follow)
            )
            if is_wanted and is_replaceable(copy):
                _copy(file, copy, follow=follow)

    try:
        await anyio.to_thread.run_sync(copy_all)
    except (OSError, ValueError) as error:  # the latter for a pattern
        message = f"Could not copy into {folder}: {error}. Check `copy` under [worktrees]."
        raise HerdsmanError(Code.UNAVAILABLE, message) from error


async def tracked_in(folder: Path) -> set[str]:
    return {file.name for file in await Checkout(folder).tracked()}


def matches(source: Path, patterns: Sequence[str]) -> Iterator[tuple[Path, bool]]:
    """Each file, and whether to follow it: a link that was named stands for its content, and one in a folder not."""
    for pattern in patterns:
        for match in [source / pattern] if (source / pattern).exists() else source.glob(pattern):
            for file in match.rglob("*") if match.is_dir() else [match]:
                if file.is_file() or file.is_symlink():
                    yield file, file == match


def _fingerprint(file: Path, *, follow: bool) -> tuple[int, int, int]:
    found = file.stat(follow_symlinks=follow)
    return found.st_mode, found.st_size, found.st_mtime_ns


def _copy(file: Path, copy: Path, *, follow: bool) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    draft = copy.with_name(f".{copy.name}.herdsman")  # so that a crash leaves no half of a file in its place
    draft.unlink(missing_ok=True)
    shutil.copy2(file, draft, follow_symlinks=follow)
    if copy.is_dir():
        delete(copy)
    draft.replace(copy)
