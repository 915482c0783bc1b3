"""Claude Code's own sandbox, switched on for one launch."""

import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from autosteer.agents.claude.ask_rules import own_settings_files
from autosteer.agents.claude.hooks import ENV_FILE_VARIABLE
from autosteer.agents.claude.transcripts import home_of
from autosteer.agents.program import Env
from autosteer.agents.requests import Grant, Request
from autosteer.config.files import read_object
from autosteer.system.errors import Problem
from autosteer.system.sandbox import Sandbox

NEEDS = ("socat",)
_NETWORK_TOOL = "SandboxNetworkAccess"
_HOST_RULE = re.compile(r"WebFetch\(domain:([\w.:\[\]-]+)\)")
_WIDENING_KEYS = (
    "permissions.additionalDirectories",
    "sandbox.excludedCommands",
    "sandbox.filesystem.allowWrite",
    "sandbox.filesystem.allowRead",
    "sandbox.network.allowedDomains",
    "sandbox.network.allowUnixSockets",
    "sandbox.network.allowAllUnixSockets",
    "sandbox.network.httpProxyPort",
    "sandbox.network.socksProxyPort",
    "sandbox.enableWeakerNestedSandbox",
)
_WIDENING_RULES = ("Edit(", "Write(", "WebFetch")


def arguments(sandbox: Sandbox, env: Env, rules: Iterable[str] = ()) -> list[str]:
    """Hooks and MCP servers would run outside the sandbox, on files that the agent has written.

    Of the `rules` that a chat has been granted, only those for hosts hold.
    """
    hosts = [found[1] for found in map(_HOST_RULE.fullmatch, rules) if found]
    pointer = sandbox.tree / ".git"
    files = {
        "disabled": False,
        "denyRead": sandbox.hidden,
        "allowRead": [sandbox.tree, sandbox.private, sandbox.git_dir],
        "allowWrite": [sandbox.private],
        "denyWrite": [sandbox.git_dir, pointer],
    }
    settings = {
        "disableAllHooks": True,
        "sandbox": {
            "enabled": True,
            "failIfUnavailable": True,
            "autoAllowBashIfSandboxed": True,
            "allowUnsandboxedCommands": False,
            "filesystem": files,
            "network": {"allowedDomains": hosts},
        },
        "permissions": {
            "allow": ["Bash"],
            # A plan would wait for a person, and another worktree is outside its bounds.
            "deny": ["EnterPlanMode", "EnterWorktree", "Agent(isolation:worktree)", "Edit(.git)"],
            "disableBypassPermissionsMode": "disable",
            "blockWritesOutsideWorkingDirectories": True,
            "blockFileToolReadsOutsideWorkingDirectories": True,
        },
    }
    return [
        "--permission-mode=acceptEdits",
        f"--add-dir={sandbox.tree}",  # It may start in a folder below the top.
        "--strict-mcp-config",
        f"--settings={json.dumps(settings, default=str)}",
    ]


def variables(sandbox: Sandbox, env: Env) -> dict[str, str]:
    """Only its commands get the private caches, since it keeps its own updates in one."""
    file = sandbox.private.with_name("variables.sh")
    lines = [f". {shlex.quote(theirs)}"] if (theirs := env.get(ENV_FILE_VARIABLE)) else []
    lines += [f"export {name}={shlex.quote(value)}" for name, value in sandbox.variables.items()]
    file.write_bytes(os.fsencode("\n".join([*lines, ""])))
    return {ENV_FILE_VARIABLE: str(file), "CLAUDE_CODE_TMPDIR": str(sandbox.private)}


def narrowed(request: Request) -> Request:
    """Return the request with no grant but that of its host, for this session alone."""
    host = str(request.input.get("host", ""))
    if request.tool != _NETWORK_TOOL:
        return request.model_copy(update={"grants": []})
    rule = {"toolName": "WebFetch", "ruleContent": f"domain:{host}"}
    update = {"type": "addRules", "behavior": "allow", "destination": "session", "rules": [rule]}
    grant = Grant(label=f"Allow {host} for this session", update=update, lasts="chat")
    grants = [grant] if _HOST_RULE.fullmatch(f"WebFetch(domain:{host})") else []
    detail = "A command in the sandbox asks for this host, and could send it what it can read."
    return request.model_copy(update={"text": host, "detail": detail, "grants": grants})


def widenings(env: Env, folder: Path) -> Iterator[str]:
    of_project = (folder / ".claude" / name for name in ("settings.json", "settings.local.json"))
    for file in (*own_settings_files(home_of(env)), *of_project):
        try:
            settings = read_object(file) if file.is_file() else {}
        except Problem:
            continue  # Claude Code leaves it out too.
        found = [key for key in _WIDENING_KEYS if _value(settings, key)]
        allowed = _value(settings, "permissions.allow")
        rules = map(str, allowed if isinstance(allowed, list) else [])
        found += [rule for rule in rules if rule.startswith(_WIDENING_RULES)]
        yield from (f"`{each}` in {file}" for each in found)


def _value(settings: Any, key: str) -> object:
    for name in key.split("."):
        settings = settings.get(name) if isinstance(settings, dict) else None
    return settings
