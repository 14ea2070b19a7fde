"""Work that goes by a pull request, under `strategy = "pr"`. Its target is a remote's tracking ref.

`publish.py` is a batch of the queue: it checks one request, pushes it along its `route.py`, and opens or updates the
pull request. It stores `pushed` before it pushes, and looks for an open pull request first, so it can be repeated.

`poller.py` then follows each open one. `ci.py` finds failed CI, and `updates.py` new comments. Each update has a key
that is stored with its message, so it is told once. GitHub's merge commit becomes the request's `candidate`, so that a
squash there is known like one here.
"""
