"""What Claude Code would run, or allow unasked, because of the files in a folder."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autosteer.config.files import MAX_BYTES, read_object
from autosteer.git.runner import Git
from autosteer.projects.findings import finding, whole_file
from autosteer.projects.model import Finding
from autosteer.projects.named_scripts import NO_REPOSITORY
from autosteer.projects.start_folder import levels
from autosteer.system.errors import Problem

SHARED_SETTINGS = ".claude/settings.json"
LOCAL_SETTINGS = ".claude/settings.local.json"
MCP_SERVERS = ".mcp.json"
PROMPT_FOLDERS = ("agents", "skills", "commands")

# Any other key needs trust, since new versions of Claude bring new ways to run things.
HARMLESS_KEYS = frozenset(
    {
        "$schema",
        "alwaysThinkingEnabled",
        "attribution",
        "companyAnnouncements",
        "disabledMcpjsonServers",
        "effortLevel",
        "includeCoAuthoredBy",
        "language",
        "model",
        "outputStyle",
        "permissions.ask",
        "permissions.deny",
        "permissions.disableBypassPermissionsMode",
        "prefersReducedMotion",
        "respectGitignore",
        "showTurnDuration",
        "spinnerTipsEnabled",
        "spinnerVerbs",
    }
)
# Claude records the user's own answers under these.
ANSWER_KEYS = frozenset(
    {
        "permissions.allow",
        "permissions.additionalDirectories",
        "enabledMcpjsonServers",
        "enableAllProjectMcpServers",
    }
)
FRONT_MATTER = re.compile(r"\A\s*---[^\n]*\n(.*?)(?:^---|\Z)", re.DOTALL | re.MULTILINE)
RISKY_FRONT_MATTER = ("hooks", "mcpservers", "allowedtools", "permissionmode")


def claude_findings(git: Git, start: str = "") -> Iterator[Finding]:
    """Claude takes servers and skills from each folder above the one that it starts in too."""
    tracked = _tracked_claude_files(git)
    prompts = set(filter(_is_prompt_file, tracked))
    for level in levels(start):
        yield from _settings(git.folder, level + SHARED_SETTINGS, HARMLESS_KEYS)
        yield from _local_settings(git.folder, tracked, level)
        yield from _settings(git.folder, level + MCP_SERVERS, frozenset({"$schema"}))
        prompts.update(level + name for name in _prompt_files(git.folder / level))
    for name in sorted(prompts):
        yield from _front_matter(git.folder, name)


def local_settings_findings(git: Git) -> Iterator[Finding]:
    """In any worktree, Claude also reads this one file of the main checkout."""
    if (git.folder / LOCAL_SETTINGS).is_file():
        yield from _local_settings(git.folder, _tracked_claude_files(git))


def runs_after_a_tool(found: Finding) -> bool:
    """Plain `hooks` are those of a skill or an agent, which may be for any event."""
    return found.what in ("hooks", "hooks.PostToolUse", "hooks.PostToolUseFailure")


def _tracked_claude_files(git: Git) -> list[str]:
    """There are none where an agent has broken the worktree's link to its repository."""
    patterns = (":(glob,icase)**/.claude/**", ":(glob,icase)**/.claude")
    return git.paths("ls-files", "-z", "--", *patterns, ok=NO_REPOSITORY)


def _local_settings(folder: Path, tracked: list[str], level: str = "") -> Iterator[Finding]:
    # A tracked `.claude` is a link or a submodule, which brings its contents along.
    names = {f"{level}{name}".casefold() for name in (LOCAL_SETTINGS, ".claude")}
    came_with_repository = names & {name.casefold() for name in tracked}
    harmless = HARMLESS_KEYS if came_with_repository else HARMLESS_KEYS | ANSWER_KEYS
    return _settings(folder, level + LOCAL_SETTINGS, harmless)


def _settings(folder: Path, name: str, harmless: frozenset[str]) -> Iterator[Finding]:
    try:
        document = read_object(folder / name)
    except Problem:
        # Claude may be more forgiving than we are.
        yield whole_file(folder / name, name, "the whole file, which could not be checked")
        return
    for key, value in _entries(document):
        if key in harmless or value in (None, False, [], {}):
            continue
        for member in value if isinstance(value, list) else [value]:
            yield finding(name, key, member, _commands(key, member))


def _entries(document: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in document.items():
        if key in ("hooks", "env", "permissions", "mcpServers") and isinstance(value, dict):
            yield from ((f"{key}.{name}", member) for name, member in value.items())
        else:
            yield key, value


def _commands(key: str, value: Any) -> str | None:
    """The plain command lines of a hook or server, where they are all that there is to show."""
    match key.partition(".")[0], value:
        case "hooks", {"hooks": [*hooks]} if all(map(_is_plain_hook, hooks)):
            return "\n".join(hook["command"] for hook in hooks)
        case "mcpServers", {"command": str(command), "args": [*args], **rest} if set(rest) <= {
            "type"
        }:
            return " ".join([command, *map(str, args)])
    return None


def _is_plain_hook(hook: Any) -> bool:
    if not isinstance(hook, dict) or not set(hook) <= {"type", "command", "timeout"}:
        return False
    return isinstance(hook.get("command"), str)


def _is_prompt_file(name: str) -> bool:
    return bool(re.search(rf"\.claude/({'|'.join(PROMPT_FOLDERS)})/.*\.md\Z", name, re.I | re.S))


def _prompt_files(folder: Path) -> Iterator[str]:
    seen: set[Path] = set()
    for kind in PROMPT_FOLDERS:
        for parent, children, names in os.walk(folder / ".claude" / kind, followlinks=True):
            real = Path(parent).resolve()
            # Links are followed, as Claude does, but not in circles or up the tree.
            if real in seen or folder.is_relative_to(real):
                children.clear()
                continue
            seen.add(real)
            children[:] = [child for child in children if child not in ("node_modules", ".git")]
            relative = Path(parent).relative_to(folder)
            yield from (str(relative / name) for name in names if name.lower().endswith(".md"))


def _front_matter(folder: Path, name: str) -> Iterator[Finding]:
    file = folder / name
    if not file.is_file():
        return
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        matter = FRONT_MATTER.match(stream.read(MAX_BYTES))
    # Each entry starts in the first column. One that is not a plain `key:` could spell anything.
    for entry in re.split(r"(?m)^(?=[^\s#-])", matter[1] if matter else ""):
        if not re.search(r"(?m)^[^\S\n]*[^\s#]", entry):
            continue
        key = re.match(r"([\w-]+) *:", entry)
        if not key or re.sub("[-_]", "", key[1].lower()) in RISKY_FRONT_MATTER:
            # An alias takes its value from elsewhere in the front matter.
            text = matter[1] if matter and re.search(r"[\s\[,:]\*\w", entry) else entry
            yield finding(name, key[1] if key else "front matter", text.strip())
