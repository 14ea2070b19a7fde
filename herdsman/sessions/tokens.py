"""A token says who is calling. The store keeps only its hash."""

import hashlib
import secrets

from sqlalchemy import select

from herdsman.store.tables import Session
from herdsman.store.transaction import Tx


def issue_token(session: Session) -> str:
    """Give the session a new token, which ends its old one."""
    token = secrets.token_hex(24)
    session.token_hash = _hashed(token)
    return token


def holder_of(tx: Tx, token: str) -> Session | None:
    return tx.scalar(select(Session).where(Session.token_hash == _hashed(token)))


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
