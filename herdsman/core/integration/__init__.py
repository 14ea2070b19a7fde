"""The merge queue, reviews and pull requests. The target only ever moves to a tree that passed the check.

A request to merge one head of a branch is a row of `integrations`:

    reviewing ──► asking ──► queued ──► done, with an `IntegrationOutcome`

1. `requests.py` makes it, for a Lead's branch or a goal's. `gates.py` takes it through a reviewer (`review.py`) and
   then the person, each only if the policy says so. While it waits for the person, `early_check.py` checks it.
2. `queue.py`, the worker of each project, takes the queued requests in batches.
3. `batch.py` builds one chain of commits on the target, so that any first part of it can land as it is. `check.py`
   checks the chain's tip in a scratch worktree, and a batch that fails is halved. `proof/` tells what a pass is worth.
4. What passed lands: `local_merge.py` moves the target through `target_branch.py`, or `pulls/` opens a pull request.
5. `outcomes.py` ends each request, and tells the Manager, and the Lead if it has something to mend.

A request's `candidate` commit is stored before the target moves, so a new hub can tell whether it has landed.

To add an outcome, add it to `IntegrationOutcome` in `model/states.py`, and to `is_for_the_lead` there if the Lead
must mend it. Word it in `outcomes.py`, conclude a request with it where it is found, usually in `batch.py`, and give it
a colour in `cli/top/rows.py`.
"""
