"""GitHub's REST API, through the person's own `gh`.

A call goes from `client.GitHub`, which knows one repository's endpoints, through `api.Api`, which keeps to the host's
rate limits and caches by ETag, to `gh.send`, which runs `gh api`. Responses are parsed into `payloads`, and every
failure is a `GitHubError`. `names` finds the repository that a Git remote points at, `sources` knows what a token needs
for each kind of news, and `trusted_authors` decides whose comments may reach a model.

With `gh` in place of a GitHub library, the hub never holds the person's token. `gh pr` would hide the headers that
conditional requests and rate limits need.
"""
