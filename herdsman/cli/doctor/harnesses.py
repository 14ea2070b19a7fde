"""Examines each harness: is it installed, does it start, and who would pay?"""

import functools
import shlex
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import anyio

from herdsman.adapters.harness.catalog import CATALOG
from herdsman.adapters.harness.handshake import ModelRefusedError
from herdsman.adapters.harness.installation import NotInstalledError, OldNodeError, check_node, folder_of, login_command
from herdsman.adapters.harness.interface import FailureKind, HarnessError, Program
from herdsman.adapters.harness.selection import BUILTIN, Programs
from herdsman.cli.doctor.accounts import Account, account_of, key_variable
from herdsman.cli.doctor.findings import HarnessFinding, Health
from herdsman.cli.doctor.probe import Probe
from herdsman.model.environment import HOME
from herdsman.model.errors import HerdsmanError
from herdsman.model.roles import Role
from herdsman.settings.home import Home
from herdsman.settings.schema import Settings

_CONCURRENT_PROBES = 2
_ROLES = (Role.MANAGER, Role.LEAD, Role.CHIEF)


class Examiner:
    """Examines the harnesses of one machine, under one project's settings."""

    def __init__(self, home: Home, settings: Settings, environment: Mapping[str, str]) -> None:
        self._home = home
        self._environment = {**environment, HOME: str(home.path)}  # the hub sets this for its harnesses too
        self._programs = Programs(home, settings, environment)
        self._choices = {role: self._programs.choice(role) for role in _ROLES}
        self._edit_settings = f"$EDITOR {shlex.quote(str(home.config))}"

    async def examine(self, only: Sequence[str]) -> list[HarnessFinding]:
        """Examine the harnesses in `only`. If it is empty, examine all, but the built-in one only if a role uses it."""
        chosen = [name for name, _ in self._choices.values()]
        names = only or [
            name for name in dict.fromkeys(self._programs.names + chosen) if name != BUILTIN or name in chosen
        ]
        findings: dict[str, HarnessFinding] = {}
        semaphore = anyio.Semaphore(_CONCURRENT_PROBES)

        async def examine_one(name: str) -> None:
            async with semaphore:
                findings[name] = await self._examine(name, needed=name in chosen or name in only)

        async with anyio.create_task_group() as tasks:
            for name in names:
                tasks.start_soon(examine_one, name)
        return [findings[name] for name in names]

    async def _examine(self, name: str, *, needed: bool) -> HarnessFinding:
        models = {str(role): model for role, (harness, model) in self._choices.items() if harness == name}
        finding = functools.partial(HarnessFinding, name, used_by=list(models))
        severity = Health.FAILED if needed else Health.WARNING
        try:
            program = self._programs.named(name, next(iter(models.values()), None))
        except NotInstalledError:
            detail = f"`{CATALOG[name].command[0]}` is not installed."
            return finding(severity if needed else Health.ABSENT, detail, f"herdsman install {name}", installed=False)
        except HerdsmanError as error:
            return finding(severity, error.message, self._edit_settings, installed=False)

        with tempfile.TemporaryDirectory(prefix="herdsman-doctor-", ignore_cleanup_errors=True) as folder:
            probe = Probe(program, self._environment, Path(folder))
            try:
                account = await _read_account(probe)
            except ModelRefusedError as error:  # some harnesses report a missing login this way
                return finding(severity, error.message, _login_fix(program), version=probe.version, starts=True)
            except OldNodeError as error:
                return finding(severity, error.message, "nvm install --lts  # or however you get Node.js", starts=False)
            except (HarnessError, HerdsmanError) as error:
                return finding(severity, error.message, self._repair_command(name), version=probe.version, starts=False)
        account_finding = functools.partial(
            finding,
            version=probe.version,
            starts=probe.started or None,
            logged_in=account.logged_in,
            account=account.payer,
        )
        if account.warning:
            return account_finding(Health.WARNING, account.warning, account.fix or _login_fix(program))
        if account.logged_in is False:
            return account_finding(severity, "It is not logged in.", _login_fix(program))
        payer = f"Paid by {account.payer}." if account.payer else "It does not say whether it is logged in."
        return account_finding(Health.OK, f"It starts. {payer}")

    def _repair_command(self, name: str) -> str:
        if name not in CATALOG:
            return self._edit_settings
        return f"rm -rf {shlex.quote(str(folder_of(self._home, name)))} && herdsman install {name}"


def _login_fix(program: Program) -> str:
    if program.name == BUILTIN:
        return f"export {key_variable((program.model or '').partition(':')[0])}=YOUR_KEY"
    return login_command(program) or f"{shlex.quote(program.command[0])} --help  # for its own way to log in"


async def _read_account(probe: Probe) -> Account:
    try:
        return await account_of(probe)
    except HarnessError as error:
        if error.kind is FailureKind.LOGIN:
            return Account(logged_in=False)
        # An old Node.js is the likeliest cause, and the hardest to recognize from the harness's own error.
        await check_node(probe.program.entry, probe.folder, probe.context())
        raise
