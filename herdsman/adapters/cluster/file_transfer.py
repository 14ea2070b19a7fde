"""Carries the files that `worktrees.copy` names to a machine."""

import io
import tarfile
import tempfile
from collections.abc import Sequence
from pathlib import Path

import anyio

from herdsman.adapters.cluster.worker_context import RemoteFolder, WorkerContext
from herdsman.adapters.workspace.copying import copy_matches, matches, tracked_in
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.fixed_limits import MIB

_MAX_BYTES = 64 * MIB


async def pack(primary: Path, patterns: Sequence[str]) -> bytes:
    """On the hub: archive the untracked files that match a pattern."""
    tracked = await tracked_in(primary)
    try:
        return await anyio.to_thread.run_sync(_archive, primary, patterns, tracked)
    except (OSError, ValueError) as error:  # ValueError: a bad pattern
        message = f"Could not copy from {primary}: {error}. Check `copy` under [worktrees]."
        raise HerdsmanError(Code.UNAVAILABLE, message) from error


async def unpack(
    context: WorkerContext, packed: bytes, folder: RemoteFolder, patterns: Sequence[str], overwrite: bool
) -> None:
    """On the machine: copy an archive's files into a folder."""
    with (
        tempfile.TemporaryDirectory(dir=context.host.home.path) as source,
        tarfile.open(fileobj=io.BytesIO(packed)) as archive,
    ):
        context.clone(folder.project_id).ignore(archive.getnames())  # may be secrets: keep them out of snapshots
        await anyio.to_thread.run_sync(lambda: archive.extractall(source, filter="tar"))
        await copy_matches(Path(source), folder.path, patterns, set(), overwrite=overwrite)


def _archive(primary: Path, patterns: Sequence[str], tracked: set[str]) -> bytes:
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for file, follow in dict(matches(primary, patterns)).items():
            if str(name := file.relative_to(primary)) in tracked or name.parts[0] == ".git":
                continue
            if packed.tell() + file.stat(follow_symlinks=follow).st_size > _MAX_BYTES:
                message = f"`copy` under [worktrees] names over {_MAX_BYTES // MIB} MiB, too much to send to a machine."
                raise HerdsmanError(Code.TOO_LARGE, f"{message} Have `setup` make the large files there.")
            archive.dereference = follow
            archive.add(file, name, recursive=False)
    return packed.getvalue()
