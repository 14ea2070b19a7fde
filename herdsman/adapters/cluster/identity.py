"""Names a machine. The name is stored in its home, so it lasts exactly as long as the worktrees there do."""

import fcntl
import functools
import os
import secrets
import socket

from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.names import slug
from herdsman.settings.home import Home


@functools.cache
def claim_home(worker: str) -> tuple[Home, str]:
    """Lock this machine's home for the life of the process, and return it with the machine's name.

    A new name is made from `worker`, the worker's name in Dask, or from the host's if that is only an address.
    """
    (home := Home.of_user()).create()
    file = os.open(home.machine_name, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError as error:
        os.close(file)
        message = f"Another worker has its home, {home.path}. Run one worker there, or give each its own HERDSMAN_HOME."
        raise HerdsmanError(Code.CONFLICT, message) from error
    if not (name := os.read(file, 100).decode(errors="replace").strip()):
        given = socket.gethostname().partition(".")[0] if "://" in worker else worker
        os.write(file, (name := f"{slug(given)}-{secrets.token_hex(2)}").encode())
        os.fsync(file)
    return home, name
