"""Codex's own sandbox, switched on for one launch by a permission profile."""

import json
import secrets
import tomllib
from collections.abc import Iterator
from pathlib import Path

from autosteer.agents.briefing import SANDBOXED
from autosteer.agents.chat import Json
from autosteer.agents.codex.usage import home_of
from autosteer.agents.program import Env
from autosteer.system.sandbox import Sandbox

NEEDS = ()
# Each of these acts outside the sandbox.
_FEATURES_OFF = ("hooks", "apps", "plugins", "browser_use", "computer_use")


def configuration(sandbox: Sandbox, own: Json) -> Json:
    """Return what overrides Codex's `own` configuration.

    The profile's name is random, since a repository can extend a profile whose name it knows.
    """
    name = f"autosteer-{secrets.token_hex(8)}"
    files = {":root": "read", **dict.fromkeys(map(str, sandbox.hidden), "none")}
    files |= dict.fromkeys(map(str, (sandbox.tree, sandbox.private)), "write")
    files |= dict.fromkeys(map(str, (sandbox.git_dir, sandbox.tree / ".git")), "read")
    return {
        "default_permissions": name,
        f"permissions.{name}": {"filesystem": files, "network": {"enabled": sandbox.network}},
        "shell_environment_policy.set": sandbox.variables,
        **nothing_outside(own),
    }


def nothing_outside(own: Json) -> Json:
    """Return what switches off all that would act outside any sandbox."""
    servers = {id: _switched_off(each) for id, each in _servers(own).items()}
    return {
        "notify": [],
        **({"mcp_servers": servers} if servers else {}),
        **{f"features.{feature}": False for feature in _FEATURES_OFF},
    }


def with_briefing(own: Json, briefing: str) -> str:
    """Codex has one place for a developer's instructions, so the user's go first in it."""
    return f"{own.get('developer_instructions') or ''}\n\n{briefing}".lstrip()


def arguments(sandbox: Sandbox, env: Env) -> list[str]:
    """These are for its terminal. Any `--sandbox` would override the profile."""
    own = _read(home_of(env) / "config.toml")
    shared = (_read(top / ".codex/config.toml") for top in (sandbox.main, sandbox.tree))
    servers = {id: one for each in (own, *shared) for id, one in _servers(each).items()}
    chosen = configuration(sandbox, {"mcp_servers": servers}) | {
        "developer_instructions": with_briefing(own, SANDBOXED)
    }
    overrides = [f"--config={key}={_toml(value)}" for key, value in chosen.items()]
    return ["--ask-for-approval=never", *overrides]


def _servers(config: Json) -> Json:
    servers = config.get("mcp_servers")
    named = servers.items() if isinstance(servers, dict) else ()
    return {id: server for id, server in named if isinstance(server, dict)}


def _switched_off(server: Json) -> Json:
    """It is not valid without a transport, and Codex may not load the file that has its own."""
    transport = {"url": "http://unused.invalid"} if server.get("url") else {"command": "false"}
    return {"enabled": False, **transport}


def variables(sandbox: Sandbox, env: Env) -> dict[str, str]:
    return {}


def widenings(env: Env, folder: Path | None) -> Iterator[str]:
    """A command that a rule allows runs outside the sandbox."""
    for file in [
        *home_of(env).glob("rules/*.rules"),
        *(folder.glob(".codex/rules/*.rules") if folder else ()),
    ]:
        if file.is_file() and b"prefix_rule" in file.read_bytes():
            yield f"the commands that {file} allows"


def _read(file: Path) -> Json:
    try:
        return tomllib.loads(file.read_text()) if file.is_file() else {}
    except (OSError, ValueError):
        return {}  # Codex refuses to start with it.


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(each)}" for key, each in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)
