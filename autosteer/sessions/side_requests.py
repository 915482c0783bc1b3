"""Which Claude may be asked about a session's work: only the one that already has it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autosteer.agents.adapters import DEFAULT
from autosteer.config.files import read_object
from autosteer.projects.claude_files import LOCAL_SETTINGS, SHARED_SETTINGS
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import SessionRecord
from autosteer.sessions.presets import find_preset, is_native
from autosteer.system.cancelling import OnCancel
from autosteer.system.errors import Problem


@dataclass(frozen=True)
class Claude:
    program: str
    env: Mapping[str, str] = field(repr=False)

    def ask(
        self, prompt: str, schema: Mapping[str, Any], timeout: float, on_cancel: OnCancel | None
    ) -> dict[str, Any]:
        return DEFAULT.oneshot.ask(prompt, schema, self.program, self.env, timeout, on_cancel)


def project_settings_files(context: SessionContext, session: SessionRecord) -> list[Path]:
    """Those that the Claude Code of this session reads from its repository."""
    folder, main = session.cwd, Path(context.projects.get(session.project_id).path)
    return [folder / SHARED_SETTINGS, folder / LOCAL_SETTINGS, main / LOCAL_SETTINGS]


def claude_of(
    context: SessionContext, session: SessionRecord, env: Mapping[str, str]
) -> Claude | None:
    """For a session that was started with `env`.

    A side request runs in an empty folder, without a preset's arguments. So there is none for it
    where the repository's settings or the preset could have chosen the provider.
    """
    if session.program != DEFAULT.id:
        return None
    try:
        config = context.projects.settings(session.project_id)
        command = DEFAULT.program.configured_command(config)
        if session.agent != DEFAULT.id or session.kind == "terminal":
            preset = find_preset(config, session.agent)
            has_settings = any(word.startswith("--setting") for word in preset.args)
            if has_settings or not is_native(preset, config):
                return None
            command = preset.command if session.kind == "terminal" else command
        files = project_settings_files(context, session)
        if any(DEFAULT.providers.chooses_provider(read_object(file)) for file in files):
            return None
        return Claude(DEFAULT.program.find(command, env), env)
    except Problem:
        return None


def claude_in(context: SessionContext, worktree_id: str, env: Mapping[str, str]) -> Claude | None:
    """One that has had a prompt in this worktree, if `env` leads to the provider that it had."""
    used = (
        session
        for session in context.records.of("worktree_id", worktree_id)
        if session.route == DEFAULT.providers.route_of(env)
        and (session.last_message or session.spoken or session.state == "busy")
    )
    return next(filter(None, (claude_of(context, session, env) for session in used)), None)
