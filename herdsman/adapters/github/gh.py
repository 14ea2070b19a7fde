"""Sends one request to GitHub's REST API through `gh api`, so that the hub never holds the person's token."""

import json
import os
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import IO

import anyio

from herdsman.model.errors import Code, HerdsmanError
from herdsman.model.fixed_limits import MIB
from herdsman.model.text import one_line

_API_VERSION = "X-GitHub-Api-Version: 2022-11-28"  # the next version has no `merge_commit_sha`
_WITH_COLOURS = "--allow-escape-sequences"
_SECONDS = 60
_BODY_KEPT_BYTES = 32 * MIB
_NEEDS_A_LOGIN = 4  # the exit status of `gh`
_INTERACTIVE_VARIABLES = {"CLICOLOR_FORCE", "GH_FORCE_TTY", "GH_DEBUG", "DEBUG", "GH_PAGER", "PAGER"}
_SCRIPTING_VARIABLES = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1"}


class GitHubError(HerdsmanError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(Code.UNAVAILABLE, message)
        self.status = status  # set only if the refusal concerns this request alone


@dataclass(frozen=True)
class Request:
    host: str
    path: str
    method: str = "GET"
    body: Mapping[str, object] | None = None
    is_for_a_log: bool = False


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]  # names in lower case
    text: str


def logged_out(host: str) -> GitHubError:
    return GitHubError(f"`gh` is not logged in to {host}. The person must run `gh auth login --hostname {host}`.")


async def send(request: Request, environment: Mapping[str, str], etag: str | None) -> Response:
    """Return GitHub's response, whatever its status. Raise `GitHubError` if none came."""
    options = [f"--hostname={request.host}", f"--method={request.method}", f"--header={_API_VERSION}"]
    options += [f"--header=If-None-Match: {etag}"] * bool(etag) + ["--input=-"] * bool(request.body)
    # A new `gh` withholds a log with colours unless it has this flag, and an old one refuses the flag.
    done, response = await _run(request, [*options, *[_WITH_COLOURS] * request.is_for_a_log], environment)
    if f"unknown flag: {_WITH_COLOURS}".encode() in done.stderr:
        done, response = await _run(request, options, environment)
    if response and (done.returncode == 0 or response.status >= HTTPStatus.MULTIPLE_CHOICES):
        return response
    if done.returncode == _NEEDS_A_LOGIN:
        raise logged_out(request.host)
    complaint = one_line(done.stderr.decode(errors="replace"), 500)
    raise GitHubError(f"`gh` got no answer from {request.host}: {complaint}")


async def _run(
    request: Request, options: list[str], environment: Mapping[str, str]
) -> tuple[subprocess.CompletedProcess[bytes], Response | None]:
    kept = {name: value for name, value in environment.items() if name not in _INTERACTIVE_VARIABLES}
    with tempfile.TemporaryFile() as output:  # a log can be larger than memory should hold
        try:
            with anyio.fail_after(_SECONDS):
                done = await anyio.run_process(
                    ["gh", "api", "--include", *options, request.path],
                    input=json.dumps(request.body).encode() if request.body else None,
                    stdout=output,
                    env=kept | _SCRIPTING_VARIABLES,
                    check=False,
                    start_new_session=True,
                )
        except TimeoutError as error:
            raise GitHubError(f"{request.host} did not answer `gh` within {_SECONDS} s.") from error
        except FileNotFoundError as error:
            advice = "The person must install it from https://cli.github.com, and run `gh auth login`."
            raise GitHubError(f"GitHub's command, `gh`, is not on PATH. {advice}") from error
        except OSError as error:
            raise GitHubError(f"Could not run `gh`: {error}.") from error
        return done, _read(output)


def _read(output: IO[bytes]) -> Response | None:
    """Parse the output of `gh api --include`. Only the end of a very long body is kept."""
    size = output.seek(0, os.SEEK_END)
    output.seek(0)
    if not (status_line := output.readline()).startswith(b"HTTP/"):
        return None
    headers = {}
    while line := output.readline().decode(errors="replace").strip():
        name, _, value = line.partition(":")
        headers[name.lower()] = value.strip()
    output.seek(max(output.tell(), size - _BODY_KEPT_BYTES))
    return Response(int(status_line.split()[1]), headers, output.read().decode("utf-8-sig", errors="replace"))
