"""Every worker that the hub runs."""

from herdsman.agents.asking import QUESTION_WORKER
from herdsman.hub.notifier import NOTIFY_WORKER
from herdsman.hub.retention import RETENTION_WORKER
from herdsman.integration.pulls.following import PULL_WORKER
from herdsman.integration.queue import MERGE_WORKER
from herdsman.integration.reviewing import REVIEW_WORKER
from herdsman.turns.quotas import QUOTA_WORKER
from herdsman.turns.worker import SESSION_WORKER
from herdsman.work.lending import LOAN_WORKER
from herdsman.work.removal_worker import REMOVAL_WORKER
from herdsman.work.starting import START_WORKER

WORKERS = (
    SESSION_WORKER,
    START_WORKER,
    REVIEW_WORKER,
    MERGE_WORKER,
    PULL_WORKER,
    REMOVAL_WORKER,
    LOAN_WORKER,
    QUESTION_WORKER,
    QUOTA_WORKER,
    RETENTION_WORKER,
    NOTIFY_WORKER,
)
