"""Ends a lease's processes when the lease expires, or its worker dies. Each byte of input renews the lease.

The guard is a process of its own, since a worker that is killed or frozen can do nothing.
"""

import os
import select
import sys

import anyio

from herdsman.adapters.process.trees import end_trees


def main(mark_prefix: str, seconds: str) -> None:
    while select.select([sys.stdin], [], [], float(seconds))[0] and os.read(sys.stdin.fileno(), 4096):
        pass
    anyio.run(end_trees, mark_prefix)


if __name__ == "__main__":
    main(*sys.argv[1:])
