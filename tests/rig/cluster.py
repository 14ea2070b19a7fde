"""A real Dask scheduler and real workers, over mutual TLS on loopback. Each worker has a home of its own."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress

import psutil
import trustme

from tests.rig.waiting import until

_DASK = [sys.executable, "-P", "-m", "dask"]
_LOOPBACK = ["--host", "127.0.0.1", "--protocol", "tls", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Node:
    def __init__(self, folder, arguments, environment):
        self.folder, self._arguments, self.process = folder, arguments, None
        folder.mkdir()
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "GIT_CONFIG_NOSYSTEM": "1", **environment}
        self.log = folder / "dask.log"

    def start(self):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*_DASK, *self._arguments], env=self.environment, cwd=self.folder, stdout=log, stderr=log
            )
        return self

    def wait_for(self, words):
        until(lambda: words in self.log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()


class Worker(Node):
    @property
    def home(self):
        return self.folder / "herdsman"  # the default one, as no HERDSMAN_HOME is set

    @property
    def name(self):
        return until(lambda: (self.home / "machine").exists() and (self.home / "machine").read_text())

    def ready(self):
        return self.wait_for("Registered to")

    def freeze(self):
        """Suspend the worker and all its processes, as when a machine is put to sleep."""
        self._frozen = [worker := psutil.Process(self.process.pid), *worker.children(recursive=True)]
        for process in self._frozen:
            with suppress(psutil.Error):
                process.suspend()

    def thaw(self):
        for process in self._frozen:
            with suppress(psutil.Error):
                process.resume()

    def hang(self):
        """Suspend the worker, and leave its processes running."""
        self.process.send_signal(signal.SIGSTOP)

    def tenants(self):
        """Return the processes that hubs have started here, and their guards, whoever their parents are now."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("HOME") == str(self.folder) and process.pid != self.process.pid:
                    found.append(process)
        return found


class Cluster:
    def __init__(self, root):
        self.root, self.workers, authority = root, [], trustme.CA()
        root.mkdir()
        self.ca, self.pem = root / "ca.pem", root / "node.pem"
        authority.cert_pem.write_to_path(self.ca)
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(self.pem)
        self._tls = ["--tls-ca-file", self.ca, "--tls-cert", self.pem, "--tls-key", self.pem]
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.address = f"tls://127.0.0.1:{self.port}"
        arguments = ["scheduler", "--port", str(self.port), *_LOOPBACK, *self._tls]
        self.scheduler = Node(root / "scheduler", arguments, {}).start()

    def add(self, name, slots=1, threads=None, **environment):
        folder = self.root / name
        arguments = ["worker", self.address, "--name", name, *_LOOPBACK, *self._tls, "--local-directory", folder]
        arguments += ["--no-nanny", "--memory-limit", "0", "--nthreads", str(threads or slots or 1)]
        arguments += ["--resources", f"slots={slots}"] if slots else []
        environment = {"XDG_DATA_HOME": str(folder), "LANG": "C.UTF-8", "MACHINE": name, **environment}
        self.workers.append(worker := Worker(folder, arguments, environment).start())
        return worker

    def of(self, player):
        """Return the worker that started the player's process."""
        return next(worker for worker in self.workers if worker.folder.name == player.environment["MACHINE"])

    def settings(self, port=None, **more):
        keys = {
            "scheduler": f"tls://127.0.0.1:{port or self.port}",
            "tls_ca": self.ca,
            "tls_cert": self.pem,
            "tls_key": self.pem,
        }
        return "[cluster]\n" + "".join(
            f"{key} = {json.dumps(value, default=str)}\n" for key, value in (keys | more).items()
        )

    def close(self):
        for node in (*self.workers, self.scheduler):
            node.kill()
        for worker in self.workers:
            for process in worker.tenants():  # a frozen guard would never see its worker go
                with suppress(psutil.Error):
                    process.resume()
            until(lambda worker=worker: not worker.tenants())
            assert "A job of Herdsman's failed" not in (log := worker.log.read_text()), log


class Cable:
    """A TCP proxy between a hub and the scheduler, which the test can disconnect."""

    def __init__(self, port):
        self._far_port, self._links, self.is_plugged = port, [], True
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def pull(self):
        self.is_plugged = False
        for link in self._links:
            with suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.pull()
        self._listener.shutdown(socket.SHUT_RDWR)
        for link in (self._listener, *self._links):
            link.close()

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                if not self.is_plugged:
                    near.close()
                    continue
                self._links += [near, far := socket.create_connection(("127.0.0.1", self._far_port))]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=_carry, args=ends, daemon=True).start()


def _carry(source, sink):
    with suppress(OSError):
        while chunk := source.recv(1 << 16):
            sink.sendall(chunk)
        sink.shutdown(socket.SHUT_WR)
