"""The keys of the trailers in the commits that Herdsman makes. People's scripts read them, so they never change."""

GOAL_TRAILER = "Herdsman-Goal"
BRANCH_TRAILER = "Herdsman-Branch"
REVERTS_TRAILER = "Herdsman-Reverts"
