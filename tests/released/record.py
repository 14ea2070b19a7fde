"""Records the installed Herdsman's interface in a folder named after its version. See README.md."""

import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

import herdsman
from tests.released.interface import PACKAGE, PARTS, as_text
from tests.released.programs import FOLDER_VARIABLES, RECORDED_HOME, RECORDED_PACKAGE, RECORDED_PYTHON
from tests.released.stores import record_answers, record_store


def record_connect(folder):
    for program, variable in FOLDER_VARIABLES.items():
        with tempfile.TemporaryDirectory() as root:
            home = str(Path(root, "home").resolve())
            variables = {"PATH": os.environ["PATH"], "HOME": root, "HERDSMAN_HOME": home}
            command = [sys.executable, "-P", "-m", "herdsman", "connect", program, "--yes"]
            subprocess.run(command, env=variables | {variable: str(folder / program)}, capture_output=True, check=True)
        for file in filter(Path.is_file, (folder / program).rglob("*")):
            text = file.read_text().replace(sys.executable, RECORDED_PYTHON).replace(home, RECORDED_HOME)
            file.write_text(text.replace(str(PACKAGE), RECORDED_PACKAGE))


def main():
    (folder := Path(__file__).with_name(herdsman.__version__)).mkdir()
    for part in PARTS:
        (folder / f"{part.__name__}.txt").write_text(as_text(part()))
    error = herdsman.HerdsmanError(herdsman.Code.NOT_FOUND, "There is no such branch.")
    (folder / "error.pickle").write_bytes(pickle.dumps(error, protocol=0))  # the protocol that is text
    (folder / "commit.txt").write_bytes(subprocess.check_output(["git", "-C", PACKAGE, "rev-parse", "HEAD"]))
    record_connect(folder / "connect")
    record_store(folder)
    record_answers(folder)


if __name__ == "__main__":
    main()
