"""What one run of an agent terminal starts: its preset, conversation, hooks and first prompt."""

import os
import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import dropwhile
from pathlib import Path

from autosteer.agents.adapters import ADAPTERS, TRANSCRIBED, hooks_of
from autosteer.agents.arguments import (
    Wishes,
    after_its_name,
    has_flag,
    picks_conversation,
    prompt_arguments,
    shows_its_box,
    take_flag,
    with_wishes,
)
from autosteer.agents.briefing import briefing
from autosteer.agents.chat import ChatSetup
from autosteer.agents.input_box import find_input_box
from autosteer.agents.journals import RESUMABLE
from autosteer.agents.table import AGENTS, Agent
from autosteer.config.schema import Config, Preset
from autosteer.sessions.model import Env, SessionRecord
from autosteer.sessions.presets import agent_of, is_native
from autosteer.sessions.sandboxing import require_bare, sandbox_of
from autosteer.system.errors import Problem
from autosteer.system.programs import find_program, self_description
from autosteer.system.sandbox import Sandbox


@dataclass(frozen=True)
class Hooks:
    url: str
    token: str
    file: Path


@dataclass(frozen=True)
class Plan:
    preset: Preset
    agent: Agent
    argv: list[str]
    env: Env
    native: bool
    local: bool  # native and on this machine, so its files and hooks can be reached
    conversation_id: str | None
    resumes: bool
    known: bool  # interactive, with an input box that we can read
    has_prompt: bool  # among its arguments
    types_prompt: bool  # it was started for a prompt that is not among them
    fallback: bool
    carried: Env = field(default_factory=dict)  # the variables that go into a container
    objection: Callable[[str], str] = lambda screen: ""  # why no prompt may go into this screen


def plan_run(
    record: SessionRecord,
    preset: Preset,
    config: Config,
    env: Env,
    hooks: Hooks | None,  # none in a container
    fallback: bool,
    sandbox: Sandbox | None = None,
) -> Plan:
    agent, native = agent_of(preset), is_native(preset, config)
    local = native and hooks is not None
    args = list((preset.fallback_args or []) if fallback else preset.args)
    known = native and shows_its_box(agent, args)
    should_ask = not (
        record.mode == "bypassPermissions" or has_flag(args, *agent.chooses_unasking.split())
    )
    is_named = agent.launched_as and after_its_name(agent, args) is not None
    if not native and (is_named or (agent.launched_as and agent.flags_for_wrappers)):
        args, known = _through_wrapper(agent, args)
    conversation_id, resumes = None, False
    if native and agent.id in RESUMABLE:
        resumes = _can_resume(record, agent, env, local)
        if resumes:
            conversation_id = record.conversation_id
        elif record.asleep:
            cause = f"{agent.name} no longer has this conversation, so its next start begins anew."
            raise Problem(cause, "The earlier one stays in this terminal's history.", "not_found")
        elif not picks_conversation(agent, args):
            conversation_id = str(uuid.uuid4())
    if sandbox:
        require_bare(preset, native)
        args = sandbox_of(agent.id, preset.name).arguments(sandbox, env)
    elif resumes and record.chat.version and not args and agent.id in ADAPTERS:  # It was a chat.
        args = ADAPTERS[agent.id].terminal_arguments(record.mode)
    if native:
        args = with_wishes(agent, args, Wishes(record.mode, record.model, conversation_id, resumes))
    if known and agent.briefing_flag and not any(a.startswith(agent.briefing_flag) for a in args):
        args += [f"{agent.briefing_flag}={briefing(bool(sandbox))}"] * native
    if local and hooks and not sandbox and (own_hooks := hooks_of(agent.id)):
        args = own_hooks.install(args, Path(record.path), hooks.file, hooks.url, hooks.token)
    # A shared daemon would belong to this run, and end with it under other sessions.
    alone = agent.no_daemon_flag
    if local and alone and not has_flag(args, alone, "--remote"):
        args += [alone] if alone in _help(preset, env, Path(record.path)) else []
    setup = ChatSetup(
        folder=str(record.cwd),
        worktree=record.path,
        mode=record.mode,
        model=take_flag(args, agent.model_flag, "-m")[1],
        contained=hooks is None,
    )
    adapter = ADAPTERS.get(agent.id)
    carried = {**agent.variables, **(adapter.terminal_variables(setup, {}) if adapter else {})}
    env = {**agent.variables, **env, **(adapter.terminal_variables(setup, env) if adapter else {})}
    # Every user of the machine can read arguments, and an agent that we do not know may take none.
    takes_prompt = record.unsent and not known and (preset.detection_strategy or agent.id) in AGENTS
    if resumes and agent.resumes_late:  # It would send the prompt before it has the conversation.
        takes_prompt = False
    prompt = prompt_arguments(agent, record.unsent[0], native) if takes_prompt else []
    is_seen = native or is_named  # A script may choose the model where we cannot see it.
    if prompt and is_seen and adapter and (cause := adapter.terminal_objection(setup, env, None)):
        raise Problem(cause, "Name one in the preset or in its settings, then restart.", "no_model")
    return Plan(
        preset=preset,
        agent=agent,
        argv=[_command(preset, record), *args, *prompt],
        env=env,
        native=native,
        local=local,
        conversation_id=conversation_id,
        resumes=resumes,
        known=known,
        has_prompt=bool(prompt),
        types_prompt=bool(record.unsent) and not prompt and not record.asleep,
        fallback=fallback,
        carried=carried,
        objection=partial(_objection, agent, setup, env, should_ask),
    )


def _objection(agent: Agent, setup: ChatSetup, env: Env, should_ask: bool, screen: str) -> str:
    """Only its screen tells what it has made of its own settings."""
    foot = "\n".join(screen.rstrip().splitlines()[-2:])
    if should_ask and agent.unasking and re.search(agent.unasking, foot, re.MULTILINE):
        return (
            f"{agent.name} has started in a mode that does not ask. "
            "The prompt waits until you change that in its terminal."
        )
    box = find_input_box(agent.box, screen) if agent.box else None
    if box and agent.id in ADAPTERS:
        return ADAPTERS[agent.id].terminal_objection(setup, env, box.caption)
    return ""


def _command(preset: Preset, record: SessionRecord) -> str:
    """A relative path is written for the worktree's top, wherever the session starts."""
    is_relative = "/" in preset.command and not preset.command.startswith(("/", "~"))
    if not is_relative or record.cwd == Path(record.path):
        return preset.command
    return f"{os.path.relpath(record.path, record.cwd)}/{preset.command}"


def _through_wrapper(agent: Agent, args: list[str]) -> tuple[list[str], bool]:
    """The arguments with which the agent behind it asks, and whether it then shows its box."""
    passed = after_its_name(agent, args)
    if passed is None:  # Words before the first flag may be the wrapper's own.
        passed = list(dropwhile(lambda arg: not arg.startswith("-"), args))
    own = args[: len(args) - len(passed)]
    return own + with_wishes(agent, passed, Wishes()), shows_its_box(agent, passed)


def _can_resume(record: SessionRecord, agent: Agent, env: Env, local: bool) -> bool:
    if local and agent.id in TRANSCRIBED:
        files = TRANSCRIBED[agent.id].transcripts
        return files.find_transcript(files.home_of(env), record.conversation_id) is not None
    kept = not record.journal or Path(record.journal).exists()
    return bool(record.conversation_id) and record.spoken and kept


def _help(preset: Preset, env: Env, folder: Path) -> str:
    program = find_program(preset.command, env, folder)
    return self_description(program, "--help", env) if program else ""
