"""A token says who is calling. The store keeps only its hash."""

import hashlib
import secrets

from sqlalchemy import bindparam, select

from herdsman.model.errors import Code, HerdsmanError
from herdsman.store.tables import Session
from herdsman.store.transaction import Tx

_HOLDER = select(Session).where(Session.token_hash == bindparam("hash"))


def issue_token(session: Session) -> str:
    """Give the session a new token, which ends its old one."""
    token = secrets.token_hex(24)
    session.token_hash = _hashed(token)
    return token


def holder_of(tx: Tx, token: str) -> Session | None:
    return tx.scalar(_HOLDER, {"hash": _hashed(token)})


def still_holder(tx: Tx, session: Session) -> Session:
    """The session as it is now, provided that the token which it came with is still its own."""
    current = tx.get_one(Session, session.id)
    if current.token_hash != session.token_hash:
        raise HerdsmanError(Code.OFFLINE, "Your session was stopped during this call. Make no more calls.")
    return current


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
