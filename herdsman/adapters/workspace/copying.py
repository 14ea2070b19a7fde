"""Copies untracked files, such as `.env`, from the primary checkout into a worktree."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import anyio

from herdsman.adapters.git.checkout import Checkout
from herdsman.adapters.git.worktrees import delete
from herdsman.model.errors import Code, HerdsmanError


async def copy_untracked(source: Path, folder: Path, patterns: Sequence[str], *, overwrite: bool = False) -> None:
    """Copy the untracked files of `source` that match a pattern into `folder`.

    Files that `folder` already has are left alone. With `overwrite`, its untracked matches are replaced or deleted so
    that they equal those of `source`.
    """
    if not patterns:
        return
    await copy_matches(source, folder, patterns, await tracked_in(source), overwrite=overwrite)


async def copy_matches(
    source: Path, folder: Path, patterns: Sequence[str], tracked_in_source: set[str], *, overwrite: bool
) -> None:
    """Do the work of `copy_untracked` for a `source` that need not be a checkout."""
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
    except (OSError, ValueError) as error:  # ValueError: a bad pattern
        message = f"Could not copy into {folder}: {error}. Check `copy` under [worktrees]."
        raise HerdsmanError(Code.UNAVAILABLE, message) from error


async def copied_among(names: Sequence[str], source: Path, patterns: Sequence[str]) -> list[str]:
    """Return those of these files that `source` has and a pattern matches."""

    def look() -> list[str]:
        with suppress(OSError, ValueError):  # a bad pattern, which the copying reports
            if present := [name for name in names if (source / name).exists()]:  # which saves most searches
                copied = {file for file, _ in matches(source, patterns)}
                return [name for name in present if source / name in copied]
        return []

    return await anyio.to_thread.run_sync(look, abandon_on_cancel=True) if patterns else []


async def tracked_in(folder: Path) -> set[str]:
    return {file.name for file in await Checkout(folder).tracked()}


def matches(source: Path, patterns: Sequence[str]) -> Iterator[tuple[Path, bool]]:
    """Yield each matching file, and whether to follow it if it is a symlink.

    A link that a pattern names is copied as its content. A link inside a matching folder stays a link.
    """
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
    draft = copy.with_name(f".{copy.name}.herdsman")  # so that a crash leaves no half-written copy
    draft.unlink(missing_ok=True)
    shutil.copy2(file, draft, follow_symlinks=follow)
    if copy.is_dir():
        delete(copy)
    draft.replace(copy)
