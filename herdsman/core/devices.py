"""The browsers that may use the web view. Each trades a one-time code for a secret, which holds at one origin only."""

from collections.abc import Sequence

from sqlalchemy import delete, select

from herdsman.core.sessions.auth import hashed, new_token
from herdsman.model.api.commands import DeviceRow
from herdsman.model.clock import iso, now
from herdsman.model.errors import Code, HerdsmanError, join_names
from herdsman.store.tables import Device
from herdsman.store.transaction import Tx

CODE_MINUTES = 10
_IS_SIGNED_IN = Device.name.is_not(None)


def new_code(tx: Tx, origin: str) -> str:
    _forget_expired_codes(tx)
    code, code_hash = new_token()
    tx.add(Device(origin=origin, secret_hash=code_hash))
    return code


def sign_in(tx: Tx, code: str, origin: str, name: str, former_secret: str) -> str | None:
    """Use up a code, and return the secret that takes its place, and that of the same browser's former one."""
    _forget_expired_codes(tx)
    with_code = select(Device).where(Device.secret_hash == hashed(code), Device.origin == origin, ~_IS_SIGNED_IN)
    if not (device := tx.scalar(with_code)):
        return None
    if former := holder_of(tx, former_secret):
        tx.delete(former)
    secret, device.secret_hash = new_token()
    device.name = name
    tx.record(None, {"type": "device.signed_in", "id": device.id, "name": name, "origin": origin})
    return secret


def holder_of(tx: Tx, secret: str) -> Device | None:
    return tx.scalar(select(Device).where(Device.secret_hash == hashed(secret), _IS_SIGNED_IN))


def signed_in(tx: Tx) -> Sequence[Device]:
    return tx.scalars(select(Device).where(_IS_SIGNED_IN).order_by(Device.id)).all()


def origins(tx: Tx) -> set[str]:
    """Every origin that a browser is signed in at, or has a code for."""
    return set(tx.scalars(select(Device.origin)))


def revoke(tx: Tx, device_id: str) -> None:
    known = {device.id: device for device in signed_in(tx)}
    if not (device := known.get(device_id)):
        raise HerdsmanError(Code.NOT_FOUND, f"There is no device `{device_id}`. Signed in: {join_names(known)}.")
    tx.delete(device)
    tx.record(None, {"type": "device.revoked", "id": device.id, "name": str(device.name), "origin": device.origin})


def revoke_all(tx: Tx) -> None:
    tx.execute(delete(Device))


def link_to(tx: Tx, path: str, own_origin: str) -> str:
    """Make an address in the web view: behind the newest HTTPS front that has a device, or else on loopback."""
    fronts = [device.origin for device in signed_in(tx) if device.origin.startswith("https://")]
    return (fronts[-1] if fronts else own_origin) + path


def device_row(device: Device) -> DeviceRow:
    return {"id": device.id, "name": str(device.name), "origin": device.origin, "time": iso(device.created)}


def _forget_expired_codes(tx: Tx) -> None:
    tx.execute(delete(Device).where(~_IS_SIGNED_IN, Device.created < now() - CODE_MINUTES * 60))
