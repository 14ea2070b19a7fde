"""A harness process that passes its standard streams to the test, and lives until the test hangs up."""

import _socket  # importing `socket` takes as long as Python's own start
import os
import sys

_STANDARD_STREAMS = b"".join(descriptor.to_bytes(4, sys.byteorder) for descriptor in (0, 1, 2))

link = _socket.socket(_socket.AF_UNIX)
link.connect(sys.argv[1])
link.sendmsg([b"%d" % os.getpid()], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, _STANDARD_STREAMS)])
link.recv(1)
