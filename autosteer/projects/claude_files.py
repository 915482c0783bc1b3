"""What Claude Code would run, or allow unasked, because of the files in a folder."""

import re
from collections.abc import Iterator
from pathlib import Path

from autosteer.git.runner import Git
from autosteer.projects.agent_settings import (
    files_under,
    front_matter_findings,
    key_findings,
    text_findings,
)
from autosteer.projects.model import Finding
from autosteer.projects.named_scripts import NO_REPOSITORY
from autosteer.projects.start_folder import levels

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
RISKY_FRONT_MATTER = ("hooks", "mcpservers", "allowedtools", "permissionmode")


def claude_findings(git: Git, start: str = "") -> Iterator[Finding]:
    """Claude takes servers and skills from each folder above the one that it starts in too."""
    tracked = _tracked_claude_files(git)
    prompts = set(filter(_is_prompt_file, tracked))
    for level in levels(start):
        yield from key_findings(git.folder, level + SHARED_SETTINGS, HARMLESS_KEYS)
        yield from _local_settings(git.folder, tracked, level)
        yield from key_findings(git.folder, level + MCP_SERVERS, frozenset({"$schema"}))
        prompts.update(level + name for name in _prompt_files(git.folder / level))
    for name in sorted(prompts):
        yield from text_findings(git.folder, name, _prompt_findings)


def _prompt_findings(text: str, name: str) -> Iterator[Finding]:
    return front_matter_findings(text, name, lambda key: key in RISKY_FRONT_MATTER)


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
    return key_findings(folder, level + LOCAL_SETTINGS, harmless)


def _is_prompt_file(name: str) -> bool:
    return bool(re.search(rf"\.claude/({'|'.join(PROMPT_FOLDERS)})/.*\.md\Z", name, re.I | re.S))


def _prompt_files(folder: Path) -> Iterator[str]:
    for kind in PROMPT_FOLDERS:
        yield from filter(_is_prompt_file, files_under(folder, f".claude/{kind}"))
