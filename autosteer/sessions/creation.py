"""Whether a session can start, and the record that it starts or reopens with."""

from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from autosteer.agents.adapters import DEFAULT
from autosteer.agents.facts import ChatFacts
from autosteer.config.schema import Config
from autosteer.sessions.chat.agents import default_chat_agent, find_chat_agent, require_no_namesake
from autosteer.sessions.containers import Container
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import (
    SHELL,
    Changes,
    Env,
    SessionOptions,
    SessionRecord,
)
from autosteer.sessions.presets import (
    agent_of,
    check_wishes,
    find_preset,
    is_bare,
    is_installed,
    missing_command,
    preset_agent,
    running_preset,
)
from autosteer.sessions.sandboxing import require_able
from autosteer.sessions.workplace import require_folder
from autosteer.system.errors import Problem
from autosteer.system.model import new_id
from autosteer.system.open_files import require_spare_files
from autosteer.worktrees.confinement import require_a_task
from autosteer.worktrees.model import Worktree

Options = TypeVar("Options", bound=SessionOptions)


def with_an_agent(context: SessionContext, project_id: str, options: Options, env: Env) -> Options:
    """Return the options with the chat's agent named, if they leave that open."""
    if sum(map(bool, (options.chat, options.agent, options.shell))) > 1:
        raise Problem("A session is a chat, a terminal or a shell.", "Give only one.", "bad_input")
    if options.chat or options.agent or options.shell:
        return options
    config, last = context.projects.settings(project_id), context.records.last_chat_agent()
    agent = default_chat_agent(config, context.environments.for_child(env), last)
    return options.model_copy(update={"chat": agent.id})


def check_start(
    context: SessionContext,
    project_id: str,
    folder: Path,
    start: str,
    options: SessionOptions,
    env: Env,
) -> None:
    require_folder(folder)
    require_spare_files()
    if options.attachments and (options.shell or options.agent):
        hint = "Start a chat, or name the file's path in the prompt."
        raise Problem("A terminal's first prompt cannot have attachments.", hint, "bad_input")
    if options.shell:
        return
    config, env = context.projects.settings(project_id), context.environments.for_child(env)
    # First, as a preset may be the repository's.
    context.trust.require(project_id, folder, start, _agent_to_trust(config, options))
    on_host = Container.of(config.devcontainer) is None
    if options.agent:
        preset = find_preset(config, options.agent)
        check_wishes(preset, config, options)
        if options.mode == "sandboxed":
            require_able(agent_of(preset).id, preset.name, config, env)
        if on_host and not is_installed(preset, env, folder):
            raise missing_command(preset)
        return
    agent = find_chat_agent(config, options.chat or DEFAULT.chat_id)
    require_no_namesake(config, agent)
    agent.check_choices(options.mode, options.effort)
    if options.mode == "sandboxed":
        require_able(agent.adapter.id, agent.name, config, env)
    if on_host:
        agent.find_program(config, env, folder)


def _agent_to_trust(config: Config, options: SessionOptions) -> str | None:
    if options.agent:
        return preset_agent(config, options.agent)
    with suppress(Problem):
        return find_chat_agent(config, options.chat or DEFAULT.chat_id).known_id
    return None


def new_record(
    config: Config, worktree: Worktree, options: SessionOptions, fixed: bool
) -> SessionRecord:
    agent = find_chat_agent(config, options.chat or DEFAULT.chat_id)
    preset = find_preset(config, options.agent) if options.agent and not options.shell else None
    program = agent_of(preset).id if preset else agent.adapter.id
    # The defaults in the settings are Claude's.
    settings = (config if program == DEFAULT.id else Config()).settings
    mode = options.mode or settings.default_permission_mode
    can_hold_it = not worktree.is_main and (not preset or is_bare(preset, config))
    if mode == "sandboxed" and (options.shell or not (options.mode or can_hold_it)):
        mode = "default"  # The settings are for all sessions, and this one asks instead.
    if mode == "sandboxed":
        require_a_task(worktree.is_main)
    record = SessionRecord(
        id=new_id(),
        name=options.name or ("Shell" if options.shell else "New chat"),
        named=bool(options.name),
        kind="terminal" if options.shell else "chat",
        agent=SHELL if options.shell else agent.id,
        program=SHELL if options.shell else program,
        preset_name="" if options.shell else agent.name,
        fixed=fixed,
        project_id=worktree.project_id,
        worktree_id=worktree.id,
        branch=worktree.branch,
        path=worktree.path,
        folder=worktree.folder,
        mode=mode,
        model=options.model or settings.default_model,
        chat=ChatFacts(effort=options.effort, max_turns=settings.max_turns),
    )
    return running_preset(record, preset, options) if preset else record


def reopening(record: SessionRecord, worktree: Worktree | None) -> Changes:
    changes: Changes = {"closed": False, "fixed": False}
    if worktree:
        changes |= {"branch": worktree.branch, "path": worktree.path}
    if worktree and worktree.id != record.worktree_id:
        moved = record.copied_to(worktree.id, worktree.is_main)
        changes |= {"mode": moved.mode, "chat": moved.chat, "awaits_set_up": False}
        changes |= {"worktree_id": worktree.id, "folder": worktree.folder}
    return changes
