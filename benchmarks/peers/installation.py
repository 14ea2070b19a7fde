"""Installs a peer apart from Herdsman's packages."""

import subprocess
import venv
from pathlib import Path

PEERS_FOLDER = Path(__file__).resolve().parents[2] / ".peers"


def install(requirement: str) -> Path:
    """Return the bin folder of a virtual environment that holds `name==version`, making it if need be."""
    environment = PEERS_FOLDER / requirement.replace("==", "-")
    bin_folder = environment / "bin"
    complete = environment / "complete"  # written last, so that an interrupted installation is made again
    if not complete.exists():
        venv.create(environment, clear=True, symlinks=True, with_pip=True)
        subprocess.run([bin_folder / "python", "-m", "pip", "install", "--quiet", requirement], check=True)
        complete.touch()
    return bin_folder
