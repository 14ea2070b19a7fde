"""Fast-forwards a checkout wholly or not at all.

Git writes the files, then the index and then the branch, and undoes nothing if it stops in between. Nor can it be asked
to write the old files again, since that needs the same filter or room that has just failed. So the files that will
change are first hard-linked into a backup in the Git folder. Git replaces a file and never writes into it, so the links
keep the old content, take next to no room, and outlast a crash of the hub.
"""

import filecmp
import io
import json
import os
import shutil
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO

import anyio
import psutil

from herdsman.adapters.disk import check_room
from herdsman.adapters.git.checkout import Checkout
from herdsman.adapters.git.command import (
    BRANCHES,
    CHECKOUT_SECONDS,
    NO_HOOKS,
    GitError,
    GitKilledError,
    in_batches,
    run_git,
)
from herdsman.adapters.git.worktrees import delete
from herdsman.model.errors import Code, HerdsmanError, TransientError, join_names

_BACKUP_FOLDER = "herdsman-backup"
_UNDO_SECONDS_WHEN_CANCELLED = 10
_FILTER_SECONDS = 20


class PartlyMergedError(HerdsmanError):
    """A merge has failed, and some files were not put back, since they may hold the person's own edits."""


async def fast_forward(checkout: Checkout, old: str, new: str) -> None:
    """Advance a checkout's branch and files from `old` to `new`. If that fails or is cancelled, they are as before."""
    backup = _Backup((await checkout.git_dirs())[-1])
    if held := [str(lock) for lock in await _locks(checkout) if await anyio.Path(lock).exists()]:
        raise GitError(f"Another Git command is at work, or one that crashed has left {join_names(held)}.")
    await anyio.to_thread.run_sync(backup.make, checkout.path, old, new, await _changes(checkout, old, new))
    try:
        await _merge(backup, checkout, old, new)
    except anyio.get_cancelled_exc_class():
        # Unless this leaves nothing to tell of, the backup stays for `undo_interrupted`.
        with anyio.move_on_after(_UNDO_SECONDS_WHEN_CANCELLED, shield=True), suppress(GitError, OSError):
            if not await _put_back(backup, checkout, old, new):
                await anyio.to_thread.run_sync(backup.discard)
        raise
    await anyio.to_thread.run_sync(backup.discard)


async def undo_interrupted(git_dir: Path) -> None:
    """Undo a fast-forward that was cut short, as by a crash of the hub, if there is one."""
    if (backup := _Backup(git_dir)).record.exists():
        await _undo(backup, "A merge was interrupted.", was_killed=True)


class _Backup:
    """A checkout's files and folders as they were before a merge, and a record of which merge that is."""

    def __init__(self, git_dir: Path) -> None:
        self._folder = git_dir / _BACKUP_FOLDER
        self._files = self._folder / "files"
        self.record = self._folder / "merge.json"  # there only while the backup is complete

    def make(self, root: Path, old: str, new: str, names: Iterable[str]) -> None:
        self.discard()
        try:
            self._files.mkdir(parents=True)
            for name in _with_folders(names):
                if _kind(root, name) and not os.access((root / name).parent, os.W_OK):  # Git would only warn
                    raise PermissionError(f"{(root / name).parent} is not writable")
                _link(root, self._files, name)
            (draft := self._folder / "draft").write_text(json.dumps([str(root), old, new]))
            draft.replace(self.record)
        except OSError as error:
            self.discard()
            check_room(self.record, str(error))
            raise GitError(f"The merge could not be prepared in {root}: {error}.") from error

    def changed(self, root: Path, names: Iterable[str]) -> list[str]:
        """List the files that are there now, and are not as they were."""
        return [name for name in names if _kind(root, name) not in (None, stat.S_IFDIR) and self._differs(root, name)]

    def restore(self, root: Path, names: Iterable[str], written: Iterable[str]) -> None:
        """Delete the `written` files and the new folders, and then put back whatever is missing."""
        for name in written:
            (root / name).unlink()
        places = _with_folders(names)
        for name in reversed(places):
            if _kind(root, name) == stat.S_IFDIR != _kind(self._files, name):
                with suppress(OSError):  # it holds a file of the person's
                    (root / name).rmdir()
        for name in places:
            _link(self._files, root, name)

    def discard(self) -> None:
        delete(self.record)
        delete(self._folder)

    def _differs(self, root: Path, name: str) -> bool:
        file, saved = root / name, self._files / name
        if not _kind(self._files, name) or file.lstat().st_mode != saved.lstat().st_mode:
            return True
        if file.is_symlink():
            return file.readlink() != saved.readlink()
        return not (file.samefile(saved) or filecmp.cmp(file, saved, shallow=False))


async def _merge(backup: _Backup, checkout: Checkout, old: str, new: str) -> None:
    options = ("--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore")
    try:
        if await checkout.head() == old:  # or the merge would bring back what the person has just reset away
            await run_git(checkout.path, "merge", *options, new, seconds=CHECKOUT_SECONDS)
    except GitError as error:
        await _undo(backup, error.message, was_killed=isinstance(error, GitKilledError))
        raise


async def _undo(backup: _Backup, cause: str, *, was_killed: bool) -> None:
    """Put back what a merge has changed, and discard the backup. If that fails, the backup stays for another try."""
    folder, old, new = json.loads(backup.record.read_text())
    checkout, edited = Checkout(Path(folder)), list[str]()
    try:
        # The person may have removed the checkout since, or begun a merge of their own.
        if await anyio.Path(folder, ".git").exists() and not await checkout.operation():
            if was_killed:
                await anyio.to_thread.run_sync(_remove_stale, await _locks(checkout), checkout.path)
                await anyio.to_thread.run_sync(_remove_stale_table_locks, await checkout.git_dirs())
            edited = await _put_back(backup, checkout, old, new)
    except (GitError, OSError) as error:
        message = f"{folder} holds a part of a merge that failed, which could not be undone yet: {error}"
        raise TransientError(Code.UNAVAILABLE, f"{message} The hub keeps trying.") from error
    await anyio.to_thread.run_sync(backup.discard)
    if edited:
        raise PartlyMergedError(
            Code.CONFLICT,
            f"{cause}\n{folder} is as it was, but for files that may hold both a part of the merge and the person's "
            f"own edits: {join_names(edited)}. `git diff` shows them.",
        )


async def _put_back(backup: _Backup, checkout: Checkout, old: str, new: str) -> list[str]:
    """Restore the files and the index. Return the files that stay, as they hold something that Git did not write."""
    committed = await _changes(checkout, old, "HEAD")  # all of them, if the branch has moved after all
    blobs = {name: blob for name, blob in (await _changes(checkout, old, new)).items() if name not in committed}
    changed = await anyio.to_thread.run_sync(backup.changed, checkout.path, blobs)
    whole = {name for name, blob in (await _hashes(checkout, changed)).items() if blob == blobs[name]}
    written = {name for name in changed if name in whole or await _is_start_of(checkout, name, blobs[name])}
    await anyio.to_thread.run_sync(backup.restore, checkout.path, blobs, written)

    options = ("--cached", "--name-only", "-z", "--no-renames", "--ignore-submodules=none")
    unlike_new = (await checkout.git("diff-index", *options, new, "--")).fields
    for names in in_batches([f":(literal){name}" for name in blobs.keys() - unlike_new]):
        await run_git(checkout.path, "reset", "--quiet", "--no-refresh", "HEAD", "--", *names, config=NO_HOOKS)
    return [name for name in changed if name not in written]


async def _changes(checkout: Checkout, old: str, new: str) -> dict[str, str]:
    """Map each path that differs between two commits to its blob in `new`, which is all zeros if it has none."""
    options = ("-r", "-z", "--no-renames", "--ignore-submodules=none")
    fields = (await checkout.git("diff-tree", *options, old, new, "--")).fields
    return {name: facts.split()[3] for facts, name in zip(fields[::2], fields[1::2], strict=True)}


async def _hashes(checkout: Checkout, names: Sequence[str]) -> dict[str, str]:
    """Hash regular files as `git add` would, as far as their filters work."""
    hashes: dict[str, str] = {}
    with suppress(GitError):
        for batch in in_batches([name for name in names if _kind(checkout.path, name) == stat.S_IFREG]):
            found = await run_git(checkout.path, "hash-object", "--", *batch, seconds=_FILTER_SECONDS, cancellable=True)
            hashes.update(zip(batch, found.text.split(), strict=True))
    return hashes


async def _is_start_of(checkout: Checkout, name: str, blob: str) -> bool:
    """Whether a file holds the start of what Git writes for a blob, and nothing else, as a full disk leaves it."""
    if not blob.strip("0"):
        return False
    file = checkout.path / name
    form = ("blob",) if file.is_symlink() else ("--filters", f"--path={name}")
    with _opened(file) as content:
        agrees = True

        def compare(piece: bytes) -> bool:
            nonlocal agrees
            own = content.read(len(piece))
            agrees = piece.startswith(own)
            return agrees and bool(own)

        with suppress(GitError):  # Git is cut off once the answer is known
            await run_git(
                checkout.path, "cat-file", *form, blob, take=compare, seconds=_FILTER_SECONDS, cancellable=True
            )
        return agrees and not content.read(1)


def _opened(file: Path) -> IO[bytes]:
    return io.BytesIO(os.fsencode(file.readlink())) if file.is_symlink() else file.open("rb")


async def _locks(checkout: Checkout) -> list[Path]:
    """List the lock files that a merge takes, but for those of reftable, which every other branch takes too."""
    git_dirs = await checkout.git_dirs()
    files = [git_dirs[0] / name for name in ("index", "HEAD", "ORIG_HEAD")]
    return [Path(f"{file}.lock") for file in (*files, git_dirs[-1] / f"{BRANCHES}{await checkout.branch()}")]


def _remove_stale(locks: list[Path], root: Path) -> None:
    """Remove the locks that a killed Git has left, unless they may belong to a Git command of the person's."""
    for lock in filter(Path.exists, locks):
        for process in psutil.process_iter(["name", "cwd", "ppid"]):
            is_git_here = process.info["name"] == "git" and process.info["cwd"] == str(root)
            if is_git_here and process.info["ppid"] != os.getpid():
                raise GitError(f"{lock} may belong to Git's process {process.pid}, which must end first.")
        lock.unlink()


def _remove_stale_table_locks(git_dirs: list[Path]) -> None:
    """Remove the reftable locks that a killed Git has left. Any worktree's Git may hold one, and then has it open."""
    for lock in (git_dir / "reftable/tables.list.lock" for git_dir in git_dirs):
        with suppress(FileNotFoundError):
            taken = lock.stat().st_mtime_ns
            for process in psutil.process_iter(["name"]):
                with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
                    if process.info["name"] == "git" and str(lock) in (file.path for file in process.open_files()):
                        raise GitError(f"{lock} belongs to Git's process {process.pid}, which must end first.")
            if lock.stat().st_mtime_ns == taken:
                lock.unlink()


def _with_folders(names: Iterable[str]) -> list[str]:
    """List paths together with the folders above them, each folder before what it holds."""
    return sorted({place for name in names for place in _up_from(name)})


def _up_from(name: str) -> Iterator[str]:
    return map(str, (PurePosixPath(name), *PurePosixPath(name).parents[:-1]))


def _is_in_real_folder(root: Path, name: str) -> bool:
    """Whether a path's folder exists, and is reached through no symlink."""
    return all((root / folder).is_dir() and not (root / folder).is_symlink() for folder in [*_up_from(name)][1:])


def _kind(root: Path, name: str) -> int | None:
    """Return the type of the file at a path, or None if there is none."""
    if not (os.path.lexists(root / name) and _is_in_real_folder(root, name)):
        return None
    return stat.S_IFMT((root / name).lstat().st_mode)


def _link(source: Path, destination: Path, name: str) -> None:
    """Give `destination` the file or the empty folder that `source` has at a path, unless something is in its place."""
    if not (kind := _kind(source, name)) or _kind(destination, name) or not _is_in_real_folder(destination, name):
        return
    if kind == stat.S_IFDIR:
        (destination / name).mkdir()
        return
    try:
        os.link(source / name, destination / name, follow_symlinks=False)
    except OSError:  # they are on two file systems, or on one that has no hard links
        shutil.copy2(source / name, destination / name, follow_symlinks=False)
