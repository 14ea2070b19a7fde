"""Whether each harness is logged in, and which account would pay. No two tell it in the same way."""

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import anyio

from herdsman.cli.doctor.probe import Probe
from herdsman.model.json_text import object_in

_STATUS_SECONDS = 10
_COLOURS = re.compile(r"\x1b\[[0-9;]*m")


@dataclass(frozen=True)
class Account:
    logged_in: bool | None  # None where the harness does not say
    payer: str | None = None
    warning: str | None = None
    fix: str | None = None


_LOGGED_OUT = Account(logged_in=False)


async def account_of(probe: Probe) -> Account:
    return await _READERS.get(probe.program.name, _any_agent)(probe)


def key_variable(provider: str) -> str:
    return f"{provider.upper().replace('-', '_')}_API_KEY"


def _key(variable: str, *, beside_subscription: bool = False) -> Account:
    if beside_subscription:
        warning = f"{variable} would be billed in place of your subscription."
        return Account(True, f"the key in {variable}", warning, f"unset {variable}; herdsman hub stop")
    return Account(True, f"the key in {variable}")


def _key_of_provider(probe: Probe, provider: str) -> Account:
    variable = key_variable(provider)
    return _key(variable) if probe.environment.get(variable) else Account(True, f"its own key for {provider}")


async def _any_agent(probe: Probe) -> Account:
    await probe.open_conversation()
    return Account(logged_in=None)


async def _builtin(probe: Probe) -> Account:
    await probe.open_conversation()  # which it refuses where its provider has no key
    return _key_of_provider(probe, (probe.program.model or "").partition(":")[0])


async def _claude(probe: Probe) -> Account:
    async def status(**variables: str) -> dict[str, str]:
        arguments = ("--cli", "auth", "status", "--json")
        return object_in(await probe.run(*probe.program.command, *arguments, **variables)) or {}

    await probe.open_conversation()
    if not (found := await status()):
        return Account(logged_in=None)
    if not found.get("loggedIn"):
        return _LOGGED_OUT
    # Either outranks a subscription, which it then does not mention.
    keys = [name for name in ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY") if probe.environment.get(name)]
    if keys and found.get("apiProvider", "firstParty") == "firstParty":
        without = await status(**dict.fromkeys(keys, ""))
        return _key(keys[0], beside_subscription=without.get("authMethod") in ("claude.ai", "oauth_token"))
    if source := found.get("apiKeySource"):
        return Account(True, f"the key from {source}")
    if plan := found.get("subscriptionType"):
        return Account(True, f"the {plan} subscription of {found.get('email') or 'its login'}")
    return Account(True, f"its login ({found.get('authMethod')})")


async def _codex(probe: Probe) -> Account:
    async with probe.link() as link:  # and no conversation, which would call the model's endpoint
        with anyio.move_on_after(_STATUS_SECONDS):
            await link.callbacks.until(lambda: "auth/status_update" in link.callbacks.notices)
    match link.callbacks.notices.get("auth/status_update", {}).get("authStatus"):
        case {"kind": "none"}:  # a key in the environment is no login to it
            return _LOGGED_OUT
        case {"label": label, "account": {"email": email}}:
            return Account(True, f"the {label} subscription of {email}")
        case {"kind": "gateway", "detail": provider}:
            return Account(True, f"the provider `{provider}` of its own settings")
        case {"label": label}:
            return Account(True, f"its stored {label}")
    return Account(logged_in=None)


async def _opencode(probe: Probe) -> Account:
    model = await probe.open_conversation(OPENCODE_DB=":memory:") or ""  # or the person's history lists this
    provider = model.partition("/")[0]
    listed = _COLOURS.sub("", await probe.run(probe.program.command[0], "auth", "list"))
    # Each line has a provider's title, and then `oauth`, `api` or a variable.
    means = [
        way
        for title, way in re.findall(r"^\W+(.+) (\w+)$", listed, re.MULTILINE)
        if _letters(title).startswith(_letters(provider))
    ]
    variable = next((way for way in means if way.isupper()), None)
    if "api" in means:
        return Account(True, f"its stored key for {provider}")
    if "oauth" in means and (not variable or provider == "openai"):
        return Account(True, f"its login to {provider}")
    if variable:
        return _key(variable, beside_subscription="oauth" in means)
    if provider == "opencode":
        warning = f"It would send your code to {model}, a free model at opencode.ai. Set `model` to choose another."
        return Account(False, "nobody", warning)
    return Account(True, f"the provider `{provider}` of its own settings")


async def _gemini(probe: Probe) -> Account:
    folder = anyio.Path(probe.environment.get("GEMINI_CLI_HOME") or probe.environment.get("HOME") or Path.home())
    settings = ""
    with suppress(OSError):
        settings = await (folder / ".gemini/settings.json").read_text(errors="replace")
    chosen = re.search(r'"selectedType"\s*:\s*"([^"]+)"', settings)  # the file may have comments, so is not JSON
    has_login = await (folder / ".gemini/oauth_creds.json").exists()
    if chosen and chosen[1] == "oauth-personal" and not has_login:
        return _LOGGED_OUT  # and it is not started, as it would only wait for a browser
    await probe.open_conversation()
    if chosen and chosen[1] != "gemini-api-key":
        return Account(True, "its Google login" if chosen[1] == "oauth-personal" else f"its {chosen[1]} account")
    account = _key_of_provider(probe, "gemini")
    if has_login:
        return Account(True, account.payer, "The key would be billed in place of your Google login.", "gemini  # /auth")
    return account


async def _pi(probe: Probe) -> Account:
    provider = (await probe.open_conversation() or "").partition("/")[0]
    match object_in(await probe.run("pi", "auth", "check", "--provider", provider, "--json", "--no-refresh")):
        case {"status": "ready", "authType": "oauth"}:
            return Account(True, f"its login to {provider}")
        case {"status": "ready"}:
            return _key_of_provider(probe, provider)
        case {"status": "not_ready"}:
            return _LOGGED_OUT
    return Account(logged_in=None)


def _letters(name: str) -> str:
    return re.sub(r"\W", "", name).lower()


_READERS: dict[str, Callable[[Probe], Awaitable[Account]]] = {
    "builtin": _builtin,
    "claude": _claude,
    "codex": _codex,
    "opencode": _opencode,
    "gemini": _gemini,
    "pi": _pi,
}
