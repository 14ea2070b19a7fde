"""evidence: lists the files and outputs that were sent, and shows or saves one."""

import os
import sys
from argparse import Namespace
from base64 import b64decode
from pathlib import Path

from herdsman.cli.grammar import UsageError
from herdsman.cli.output import print_json, respond, show, table
from herdsman.client.blocking import Client
from herdsman.client.startup import connect
from herdsman.model.api.commands import EvidenceFile
from herdsman.model.environment import TOKEN
from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.fixed_limits import REQUEST_BYTES
from herdsman.model.media import image_type, text_in
from herdsman.model.text import counted


def evidence(arguments: Namespace) -> None:
    if (ref := arguments.ref) is None:
        _list(arguments)
        return
    file = _read_as_session(ref) if os.environ.get(TOKEN) else connect().get_evidence(ref=ref)
    content = b64decode(file["base64"])
    if arguments.output is not None:
        _save(content, Path(arguments.output))
        saved = {"hub": file["hub"], "name": file["name"], "output": arguments.output}
        respond(arguments, saved, f"Saved {file['name']} as {arguments.output}: {counted(len(content), 'byte')}.")
    elif arguments.json:
        print_json({**file, "text": text_in(content)})
    elif not sys.stdout.isatty():
        sys.stdout.buffer.write(content)
        sys.stdout.flush()
    elif (text := text_in(content)) is not None:
        show(text.removesuffix("\n"))
    else:
        what = f"{ref} is {file['name']}: {counted(len(content), 'byte')} of {image_type(content) or 'binary data'}"
        raise HerdsmanError(Code.UNSUPPORTED, f"{what}. Save it with `herdsman evidence {ref} --output FILE`.")


def _save(content: bytes, path: Path) -> None:
    if path.is_dir() or (path.is_file() and path.read_bytes() != content):
        raise HerdsmanError(Code.CONFLICT, f"{path} is there already. Name a new file, or delete that one.")
    path.write_bytes(content)


def _list(arguments: Namespace) -> None:
    if arguments.output is not None:
        raise UsageError("--output needs a REF. `herdsman evidence` lists them.")
    answer = connect().list_evidence(limit=arguments.limit)
    rows = [[row["ref"], row["time"], row["author"], row["size"], row["name"]] for row in answer["evidence"]]
    respond(arguments, answer, table(("REF", "TIME", "AUTHOR", "BYTES", "NAME"), rows) if rows else "No evidence yet.")


def _read_as_session(ref: str) -> EvidenceFile:
    """Read through `read_evidence`, which gives a session only what it holds."""
    client, pages = Client(), []
    offset: int | None = 0
    while offset is not None:
        page = client.read_evidence(ref=ref, offset=offset, limit=REQUEST_BYTES, base64=True)
        pages.append(page["base64"])
        offset = page["next_offset"]
    return {"hub": page["hub"], "name": page["name"], "base64": "".join(pages)}
