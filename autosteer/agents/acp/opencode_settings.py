"""The settings with which OpenCode asks, which by itself it does not.

Its last rule that matches decides, and ours must come last to hold against one that allows
everything. They would then hold against the user's denials too, so those are repeated after them.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import reduce
from pathlib import Path
from typing import Any

from autosteer.agents.chat import ChatSetup, Json
from autosteer.agents.program import Env
from autosteer.system.errors import Problem
from autosteer.system.json_text import parse_jsonc

CONTENT = "OPENCODE_CONFIG_CONTENT"
MOST_BYTES = 2_000_000
_FILES = ("opencode.json", "opencode.jsonc")
_ASKED_ABOUT = {"default": ("edit", "bash"), "plan": ("edit", "bash"), "acceptEdits": ("bash",)}


def variables(setup: ChatSetup, env: Env, subagents: bool = False) -> dict[str, str]:
    """In a chat, a subagent's request never reaches us and would hang the turn."""
    if not (tools := _ASKED_ABOUT.get(setup.mode)):
        return {}
    theirs = settings_of(setup, env)
    everywhere = _rules_of(theirs)
    banned: Json = {} if subagents else {_key("task"): "deny"}
    agents = {}
    for name in ("build", "plan"):
        own = _rules_of(_object(_object(theirs.get("agent")).get(name)))
        agents[name] = {"permission": banned | _asking(tools, [everywhere, own])}
    agents["plan"]["permission"][_key("edit")] = "deny"
    ours = {"permission": banned | _asking(tools, [everywhere]), "agent": agents}
    return {CONTENT: json.dumps(_merged(_content_of(env), ours))}


def settings_of(setup: ChatSetup, env: Env) -> Json:
    """Return what the user has set, as far as it is in files that we can see."""
    return reduce(_merged, [*map(_read, _files(setup, env)), _content_of(env)], {})


def has_own_account(env: Env) -> bool:
    """Whether the user has signed in to OpenCode's own service."""
    folder = _folder(env, "XDG_DATA_HOME", ".local/share")
    return bool(
        env.get("OPENCODE_API_KEY") or (folder and "opencode" in _read(folder / "auth.json"))
    )


def last_picked_model(env: Env) -> str | None:
    """Return the one that the user last picked in its terminal, which it then starts with."""
    folder = _folder(env, "XDG_STATE_HOME", ".local/state")
    match _read(folder / "model.json") if folder else {}:
        case {"recent": [{"providerID": str(provider), "modelID": str(model)}, *_]}:
            return f"{provider}/{model}"
    return None


def _asking(tools: tuple[str, ...], layers: list[Json]) -> Json:
    asking: Json = {}
    for tool in tools:
        rules = {"*": "ask"}
        for name, rule in (each for layer in layers for each in layer.items()):
            if fnmatchcase(tool, name):
                for pattern, action in (rule if isinstance(rule, dict) else {"*": rule}).items():
                    rules.pop(pattern, None)
                    rules[pattern] = "deny" if action == "deny" else "ask"
        asking[_key(tool)] = rules
    return asking


def _key(tool: str) -> str:
    """It matches only that tool. Under the user's own key, our rules would not come last."""
    return f"{tool} *"


def _rules_of(settings: Json) -> Json:
    """`tools` is the older way to turn one off."""
    tools = _object(settings.get("tools"))
    off = ("edit" if n in ("write", "patch") else n for n, is_on in tools.items() if not is_on)
    return dict.fromkeys(off, "deny") | _object(settings.get("permission"))


def _files(setup: ChatSetup, env: Env) -> Iterator[Path]:
    """In the order in which it reads them. A container has another home."""
    env = {} if setup.contained else env
    if folder := _folder(env, "XDG_CONFIG_HOME", ".config"):
        yield from (folder / name for name in ("config.json", *_FILES))
    if env.get("OPENCODE_CONFIG"):
        yield Path(setup.folder, env["OPENCODE_CONFIG"])
    start = Path(setup.folder)
    upwards = [each for each in (start, *start.parents) if each.is_relative_to(setup.worktree)]
    folders = [*reversed(upwards), *(each / ".opencode" for each in upwards)]
    folders += [Path(env["HOME"], ".opencode")] if env.get("HOME") else []
    folders += [start / env["OPENCODE_CONFIG_DIR"]] if env.get("OPENCODE_CONFIG_DIR") else []
    yield from (each / name for each in folders for name in _FILES)


def _folder(env: Env, variable: str, usual: str) -> Path | None:
    if env.get(variable):
        return Path(env[variable], "opencode")
    return Path(env["HOME"], usual, "opencode") if env.get("HOME") else None


def _read(file: Path) -> Json:
    """OpenCode itself reports one that is broken."""
    with suppress(OSError, ValueError):
        if file.is_file() and file.stat().st_size <= MOST_BYTES:
            return _spelled_out(_object(parse_jsonc(file.read_bytes())))
    return {}


def _content_of(env: Env) -> Json:
    with suppress(ValueError):
        if isinstance(content := parse_jsonc((env.get(CONTENT) or "{}").encode()), dict):
            return _spelled_out(content)
    raise Problem(f"{CONTENT} is not a JSON object.", "Fix it or unset it, then try again.")


def _spelled_out(settings: Json) -> Json:
    """A permission that is one word stands for every tool."""
    for each in (settings, *_object(settings.get("agent")).values()):
        if isinstance(each, dict) and isinstance(each.get("permission"), str):
            each["permission"] = {"*": each["permission"]}
    return settings


def _object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def _merged(first: Json, second: Json) -> Json:
    both = (k for k in first if isinstance(first[k], dict) and isinstance(second.get(k), dict))
    return first | second | {key: _merged(first[key], second[key]) for key in both}
