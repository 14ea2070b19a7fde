"""Tells what a check that has passed is worth, where the branch may have changed the tests themselves.

| Run | Tree | Tells |
|---|---|---|
| the check | the candidate | whether it may land, and `thinned` if a test has fewer passing cases than on the target |
| old tests | the candidate, with exactly the target's tests and runner settings | `weakened`, if one no longer passes |
| new tests | the target, with the candidate's tests and runner settings | `proven`, if they fail |

`prover.py` builds those trees and ranks what they show. It needs only Git and a way to run the check, so
`benchmarks/proof/` runs it with no hub. `cases.py` compares two runs test by test, and `excerpts.py` finds the change
that a person must look at. `runs.py` runs the check for the queue, and remembers each tree's result.

The policy is asked about every proof when a request is made, and `gates.py` applies the ruling for its own.
"""
