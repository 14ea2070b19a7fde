"""GitHub, for the real `gh`: real bare repositories, and a scripted REST API on loopback.

The API's fields, paging, errors and limits follow GitHub's OpenAPI description and REST guides, for version 2022-11-28.
`gh` speaks plain HTTP to the host `github.localhost`, and has this server as its proxy for every address.
"""

import hashlib
import itertools
import json
import re
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from tests.rig.repo import Repo
from tests.rig.waiting import until

HOST, TOKEN, PERSON = "github.localhost", "dummy-token", "person"
_HOURLY = 5000
_JOB_FIELDS = ("id", "name", "status", "conclusion", "html_url")


class RefusalError(Exception):
    def __init__(self, status, message, headers=None, **more):
        self.answer = status, {"message": message, "documentation_url": "", **more}, headers or {}


class Pull:
    """A pull request. Its methods do what people and CI do on GitHub."""

    def __init__(self, github, source, branch, base, title, body):
        self.github, self.source, self.branch, self.base = github, source, branch, base
        self.number, self.title, self.body = next(github.numbers), title, body
        self.url = f"https://{HOST}/acme/shop/pull/{self.number}"
        self.state, self.merged_as, self.last_head, self.mergeable = "open", None, None, None
        self.comments, self.reviews, self.line_comments = [], [], []

    @property
    def head(self):
        return self.last_head or self.github.bare[self.source].head(f"refs/heads/{self.branch}")

    def comment(self, login, body):
        self.comments.append(self.github.remark(login, body))

    def review(self, login, body, state, on_lines=()):
        self.reviews.append(review := self.github.remark(login, body, state=state))
        for path, line, words in on_lines:
            place = {"path": path, "original_line": line, "diff_hunk": "@@ -0,0 +1 @@\n+the line"}
            self.line_comments.append(self.github.remark(login, words, pull_request_review_id=review["id"], **place))
        return review

    def run_job(self, name, conclusion, log=None, suite=1, app="github-actions"):
        run = {
            "id": (number := next(self.github.ids)),
            "name": name,
            "status": "completed" if conclusion else "in_progress",
            "conclusion": conclusion,
            "html_url": f"https://{HOST}/acme/shop/runs/{number}",
            "output": {"title": None, "summary": None if app == "github-actions" else log, "text": None},
            "app": {"slug": app},
            "check_suite": {"id": suite},
        }
        self.github.logs[str(number)] = log
        self.github.runs.setdefault(self.head, []).append(run)
        return run

    def run_workflow(self, conclusion, workflow=1, event="pull_request", **jobs):
        """Add a run of GitHub Actions. `jobs` gives each job's conclusion."""
        number, suite = next(self.github.ids), next(self.github.ids)
        run = {
            "id": number,
            "name": f"Workflow {workflow}",
            "status": "completed" if conclusion else "in_progress",
            "conclusion": conclusion,
            "html_url": f"https://{HOST}/acme/shop/actions/runs/{number}",
            "head_sha": self.head,
            "workflow_id": workflow,
            "event": event,
            "run_attempt": 1,
            "check_suite_id": suite,
        }
        with self.github.lock:
            self.github.workflow_runs.append(run)
            for name, result in jobs.items():
                self.run_job(name, result, f"The log of {name}.", suite)
        return run

    def set_status(self, context, state, description):
        status = {"context": context, "state": state, "description": description, "target_url": None}
        self.github.statuses.setdefault(self.head, []).append({"id": next(self.github.ids), **status})

    def merge(self, how="squash"):
        """Merge the pull request, and delete its branch."""
        clone, head = self.github.colleague, self.head
        clone.git("pull", "--quiet", "--ff-only", "origin", self.base)
        clone.git("fetch", "--quiet", self.github.bare[self.source].path, self.branch)
        if how == "rebase":
            clone.git("cherry-pick", "-x", f"HEAD..{head}")
        else:
            clone.git("merge", "--no-commit", "--squash" if how == "squash" else "--no-ff", head)
            clone.git("commit", "--quiet", "--message", f"{self.title} (#{self.number})")
        clone.git("push", "--quiet", "origin", f"HEAD:{self.base}")
        with self.github.lock:
            self.merged_as = clone.head()
            self.close()
        self.github.bare[self.source].git("branch", "--delete", "--force", self.branch)

    def close(self):
        self.last_head, self.state = self.head, "closed"

    def as_json(self):
        return {
            "number": self.number,
            "html_url": self.url,
            "state": self.state,
            "title": self.title,
            "body": self.body or None,
            "user": {"login": PERSON},
            "head": {"ref": self.branch, "sha": self.head, "repo": _repository(self.source)},
            "base": {"ref": self.base, "sha": "0" * 40, "repo": _repository("acme/shop")},
            "merged_at": self.merged_as and "2026-01-01T00:00:00Z",
            "merge_commit_sha": self.merged_as or "f" * 40,  # until then, that of a trial merge
        }


class GitHub:
    """Serves the API, and makes the herd's repository a clone of acme/shop."""

    def __init__(self, herd):
        self._herd, self.lock = herd, threading.RLock()
        self.numbers, self.ids = itertools.count(1), itertools.count(1000)
        self.bare, self.pulls, self.issues, self.runs, self.statuses, self.logs = {}, [], {}, {}, {}, {}
        self.workflow_runs = []
        self.permissions = {PERSON: "write", "maintainer": "admin", "reader": "read"}
        self.requests, self.remaining = [], _HOURLY  # each request's method, path and status
        self.fault = lambda method, path: None  # may raise a refusal, or a ConnectionError for no answer

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        proxy = f"http://127.0.0.1:{self._server.server_port}"
        herd.environment |= {"GH_TOKEN": TOKEN, "HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "DO_NOT_TRACK": "1"}

        self.origin = self.add_remote("origin", "acme/shop")
        herd.repo.git("clone", "--quiet", self.origin.path, herd.root / "colleague")
        self.colleague = Repo(herd.root / "colleague", herd.environment)

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def install_quick_gh(self):
        """Put `quick_gh.py` first on the herd's PATH, as `gh`."""
        (folder := self._herd.root / "quick-gh").mkdir()
        script = Path(__file__).with_name("quick_gh.py")
        (folder / "gh").write_text(f'#!/bin/sh\nexec "{sys.executable}" -IS "{script}" "$@"\n')
        (folder / "gh").chmod(0o755)
        self._herd.environment["PATH"] = f"{folder}:{self._herd.environment['PATH']}"

    def add_remote(self, remote, name):
        repo, url = self._herd.repo, f"https://{HOST}/{name}.git"
        self.bare[name] = bare = Repo(self._herd.root / "github" / name, self._herd.environment)
        repo.git("clone", "--quiet", "--bare", repo.path, bare.path)
        repo.git("config", "--global", f"url.{bare.path}.insteadOf", url)
        repo.git("remote", "add", remote, url)
        return bare

    def colleague_pushes(self, name, text="theirs\n", branch="main"):
        self.colleague.git("fetch", "--quiet")
        self.colleague.git(
            "checkout", "--quiet", "--detach", f"origin/{branch if branch in self.origin.branches() else 'main'}"
        )
        head = self.colleague.commit(name, text)
        self.colleague.git("push", "--quiet", "origin", f"HEAD:refs/heads/{branch}")
        self.colleague.git("checkout", "--quiet", "main")
        return head

    def open_issue(self, login, title, body, **more):
        number = next(self.numbers)
        url = f"https://{HOST}/acme/shop/issues/{number}"
        issue = self.remark(login, body, title=title, state="open") | {"number": number, "html_url": url, **more}
        self.issues[number] = issue, (comments := [])
        return number, comments

    def remark(self, login, body, **more):
        association = "MEMBER" if login in self.permissions else "NONE"
        url = f"https://{HOST}/acme/shop#remark-{(number := next(self.ids))}"
        return {
            "id": number,
            "html_url": url,
            "user": login and {"login": login},
            "author_association": association,
            "body": body,
            **more,
        }

    def refuse(self, *endings, status=403):
        """Answer the paths with these endings as for a token that lacks the permission, and no others."""

        def fault(method, path):
            if path.endswith(endings):
                raise RefusalError(status, "Resource not accessible by personal access token")

        self.fault = fault

    @contextmanager
    def between_looks(self):
        """Have all that the block does appear at once to the hub, which reads each source by a request of its own."""
        fault, resumed, has_begun = self.fault, threading.Condition(self.lock), threading.Event()

        def hold_a_new_look(method, path):
            if re.search(r"/pulls/\d+$", path):
                has_begun.set()
                resumed.wait()
            fault(method, path)

        self.fault = hold_a_new_look
        until(has_begun.is_set)
        with resumed:
            try:
                yield
            finally:
                self.fault = fault
                resumed.notify_all()

    def let_the_hub_look(self):
        """Return once a whole look at the open pull requests has begun and ended."""

        def looks():
            return sum(bool(re.search(r"/pulls/\d+/reviews", path)) for _, path, _ in self.requests[since:])

        since = len(self.requests)
        until(lambda: looks() > 2 * sum(pull.state == "open" for pull in self.pulls))

    def serve(self, method, url, headers, body):
        """Answer a request. Return the status, the content and the headers."""
        with self.lock:
            try:
                self.fault(method, url.path)
                status, content, more = self._answer(method, url, headers, body)
            except RefusalError as refusal:
                status, content, more = refusal.answer
            data = content.encode() if isinstance(content, str) else json.dumps(content).encode()
            more = {
                "Content-Type": "text/plain" if isinstance(content, str) else "application/json; charset=utf-8",
                **more,
            }
            if method == "GET" and status == 200:
                more["ETag"] = f'W/"{hashlib.sha256(data).hexdigest()}"'
                if headers.get("If-None-Match") == more["ETag"]:
                    status, data = 304, b""
            self.remaining = max(0, self.remaining - (status != 304))
            self.requests.append((method, url.path, status))
            limits = {"Limit": _HOURLY, "Remaining": self.remaining, "Reset": int(time.time()) + 1800}
            return status, data, {f"X-RateLimit-{name}": value for name, value in limits.items()} | more

    def _answer(self, method, url, headers, body):
        if url.hostname == "logs.localhost":
            return 200, self.logs[url.path[1:]], {}
        if not headers.get("Authorization", "").endswith(f" {TOKEN}"):
            raise RefusalError(401, "Bad credentials")
        if not self.remaining:
            raise RefusalError(403, "API rate limit exceeded")
        assert (url.hostname, headers["X-GitHub-Api-Version"]) == (f"api.{HOST}", "2022-11-28")
        _, _, owner, name, *route = map(unquote, url.path.split("/"))
        if f"{owner}/{name}" not in self.bare:
            raise RefusalError(404, "Not Found")
        match method, route:
            case "GET", []:
                return 200, _repository(f"{owner}/{name}"), {}
            case "POST", ["pulls"]:
                return 201, self._open(json.loads(body)), {}
            case "PATCH", ["pulls", number]:
                self._pull(number).body = json.loads(body)["body"]
                return 200, self._pull(number).as_json(), {}
            case "GET", ["actions", "jobs", job, "logs"] if self.logs[job] is not None:
                return 302, "", {"Location": f"http://logs.localhost/{job}"}
        return 200, *(self._get_ci if route[0] in ("commits", "actions") else self._get)(route, url)

    def _get(self, route, url):
        query = dict(parse_qsl(url.query))
        match route:
            case ["pulls"] if "head" not in query:
                return _page([each.as_json() for each in self.pulls if each.state == "open"], url)
            case ["pulls"]:
                alike = (each for each in self.pulls if (each.state, each.base) == (query["state"], query["base"]))
                return _page(
                    [each.as_json() for each in alike if _label(each.source, each.branch) == query["head"]], url
                )
            case ["pulls", number]:
                return self._pull(number).as_json() | {"mergeable": self._pull(number).mergeable}, {}
            case ["pulls", number, "reviews" | "comments" as kind]:
                return _page(self._pull(number).reviews if kind == "reviews" else self._pull(number).line_comments, url)
            case ["issues"]:
                labelled = (each for each, _ in self.issues.values() if query["labels"] in each.get("labels", ()))
                return _page([each for each in labelled if each["state"] == query["state"]], url)
            case ["issues", number] if int(number) in self.issues:
                return self.issues[int(number)][0], {}
            case ["issues", number, "comments"]:
                return _page(
                    self.issues[int(number)][1] if int(number) in self.issues else self._pull(number).comments, url
                )
            case ["collaborators", login, "permission"]:
                return self._permission(login), {}
        raise RefusalError(404, "Not Found")

    def _get_ci(self, route, url):
        match route:
            case ["commits", commit, "status"]:
                key, everything = "statuses", self.statuses.get(commit, [])
            case ["commits", commit, "check-runs"]:
                key, everything = "check_runs", self.runs.get(commit, [])
            case ["actions", "runs"]:
                commit = dict(parse_qsl(url.query)).get("head_sha")
                key, everything = (
                    "workflow_runs",
                    [r for r in self.workflow_runs[::-1] if commit in (None, r["head_sha"])],
                )
            case ["actions", "runs", number, "jobs"]:
                (run,) = (each for each in self.workflow_runs if each["id"] == int(number))
                checks = (
                    c for c in self.runs.get(run["head_sha"], []) if c["check_suite"]["id"] == run["check_suite_id"]
                )
                key, everything = "jobs", [{name: check[name] for name in _JOB_FIELDS} for check in checks]
            case _:
                raise RefusalError(404, "Not Found")
        items, link = _page(everything, url)
        return {"total_count": len(everything), key: items}, link

    def _permission(self, login):
        if self.permissions[PERSON] == "read":
            raise RefusalError(403, "Must have push access to view collaborator permission.")
        if login.endswith("[bot]"):
            raise RefusalError(404, f"{login} is not a user")
        return {
            "permission": (level := self.permissions.get(login, "read")),
            "role_name": level,
            "user": {"login": login},
        }

    def _pull(self, number):
        for pull in self.pulls:
            if pull.number == int(number):
                return pull
        raise RefusalError(404, "Not Found")

    def _open(self, fields):
        owner, _, branch = fields["head"].partition(":")
        source = fields.get("head_repo") or next(name for name in self.bare if name.startswith(f"{owner}/"))
        if branch not in self.bare[source].branches():
            raise _invalid(field="head", code="invalid")
        if any((each.state, each.source, each.branch) == ("open", source, branch) for each in self.pulls):
            raise _invalid(code="custom", message=f"A pull request already exists for {fields['head']}.")
        self.pulls.append(pull := Pull(self, source, branch, fields["base"], fields["title"], fields["body"]))
        return pull.as_json()


class _Handler(BaseHTTPRequestHandler):
    def _handle(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))) or b"".join(self._chunks())
        try:
            status, data, headers = self.server.github.serve(self.command, urlsplit(self.path), self.headers, body)
        except ConnectionError:
            return
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(data)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PATCH = _handle  # noqa: N815

    def _chunks(self):
        while self.headers.get("Transfer-Encoding") == "chunked" and (size := int(self.rfile.readline(), 16)):
            yield self.rfile.read(size + 2)[:size]

    def log_message(self, *_):
        pass


def _repository(name):
    return {"full_name": name, "owner": {"login": name.split("/")[0]}}


def _label(source, branch):
    return f"{source.split('/')[0]}:{branch}"


def _invalid(**error):
    return RefusalError(422, "Validation Failed", errors=[{"resource": "PullRequest", **error}])


def _page(items, url):
    query = dict(parse_qsl(url.query))
    size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
    following = url._replace(query=urlencode(query | {"page": page + 1})).geturl()
    return items[size * (page - 1) : size * page], {"Link": f'<{following}>; rel="next"'} if len(
        items
    ) > size * page else {}
