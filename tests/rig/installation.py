"""Installs Herdsman as a user would, into a virtual environment of its own."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

# With the build backend at hand, pip has nothing to fetch.
BUILD_OPTIONS = ["--no-deps", "--no-build-isolation"]


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments], check=True)


class Installation:
    """A fresh virtual environment that borrows the tests' dependencies, but not their Herdsman."""

    def __init__(self, folder):
        venv.create(folder, symlinks=True)
        self.python, self.herdsman = folder / "bin" / "python", folder / "bin" / "herdsman"
        site_packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
        self.package = site_packages / "herdsman"
        # The .pth files in a borrowed folder are not read, so an editable install there stays out of sight.
        (site_packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    def install(self, requirement):
        pip("--python", self.python, "install", *BUILD_OPTIONS, "--ignore-installed", "--no-compile", requirement)

    def has_run(self, folder):
        """Nothing was compiled at the install, so only an import can have left bytecode."""
        return (self.package / folder / "__pycache__").is_dir()

    def install_wheel(self, source):
        pip("wheel", *BUILD_OPTIONS, "--wheel-dir", folder := self.python.parents[1], source)
        self.install(next(folder.glob("*.whl")))
