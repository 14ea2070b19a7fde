"""A harness process that lends its standard streams to the test, and lives until the test hangs up."""

import os
import socket
import sys

with socket.socket(socket.AF_UNIX) as link:
    link.connect(sys.argv[1])
    socket.send_fds(link, [b"%d" % os.getpid()], [0, 1, 2])
    link.recv(1)
