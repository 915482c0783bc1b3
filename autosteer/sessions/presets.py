"""The presets on offer: the user's own, then each known agent that is installed."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path

from autosteer.agents.adapters import ADAPTERS
from autosteer.agents.arguments import after_its_name, chooses_mode, take_flag
from autosteer.agents.chat import ModeChoice
from autosteer.agents.table import AGENTS, CLAUDE, Agent
from autosteer.config.schema import DEFAULT_PRESET, Config, Preset
from autosteer.sessions.model import SessionOptions, SessionRecord, as_mode
from autosteer.sessions.sandboxing import require_bare, sandbox_of
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.system.programs import find_program

DEFAULT = "default"
_ITS_OWN_MODE = ModeChoice(
    id="default", label="Its own mode", description="Whichever its own settings choose"
)


class PresetChoice(Model):
    id: str
    name: str
    command: str
    program: str  # the id of the agent whose rules read its state
    installed: bool
    default: bool
    modes: list[ModeChoice]  # that it can be started in
    takes_model: bool


def built_in(config: Config) -> list[Preset]:
    commands = {id: adapter.program.configured_command(config) for id, adapter in ADAPTERS.items()}
    return [
        Preset(
            id=a.id, name=a.name, command=commands.get(a.id) or a.command, detectionStrategy=a.id
        )
        for a in AGENTS.values()
    ]


def find_preset(config: Config, wanted: str) -> Preset:
    """By id, else by name. The user's own come first."""
    presets = [*_own(config), *built_in(config)]
    if wanted == DEFAULT and all(preset.id != DEFAULT for preset in presets):
        return _default(config)
    by_id = (preset for preset in presets if preset.id == wanted)
    by_name = (preset for preset in presets if preset.name.casefold() == wanted.casefold())
    if found := next(by_id, None) or next(by_name, None):
        return found
    names_of_stock_preset = (DEFAULT_PRESET.id, DEFAULT_PRESET.name.casefold())
    if wanted.casefold() in names_of_stock_preset and not _own(config):
        return presets[0]
    known = ", ".join(dict.fromkeys(preset.id for preset in presets))
    raise Problem(f"There is no preset '{wanted}'.", f"Choose one of: {known}.", "not_found")


def offered(config: Config, env: Mapping[str, str], folder: Path) -> list[PresetChoice]:
    own, default = _own(config), _default(config)
    contained = bool(config.devcontainer.exec_command)  # What is in there cannot be seen.
    taken = {preset.id for preset in own}
    choices = [
        PresetChoice(
            id=preset.id,
            name=preset.name,
            command=" ".join([preset.command, *preset.args]),
            program=agent_of(preset).id,
            installed=contained or is_installed(preset, env, folder),
            default=preset == default,
            modes=_modes(agent_of(preset)) if is_bare(preset, config) else [],
            takes_model=is_bare(preset, config) and bool(agent_of(preset).model_flag),
        )
        for preset in [*own, *(each for each in built_in(config) if each.id not in taken)]
    ]
    return [choice for choice in choices if choice.installed or choice.id in taken]


def agent_of(preset: Preset) -> Agent:
    """Without a strategy, the command's name tells; any other command is read like Claude."""
    by_command = (a for a in AGENTS.values() if a.command == Path(preset.command).name)
    # Read like Claude, these would run without asking.
    unasking = (a for a in AGENTS.values() if a.launched_as)
    launched = (a for a in unasking if after_its_name(a, preset.args) is not None)
    return AGENTS.get(preset.detection_strategy or "") or next(chain(by_command, launched), CLAUDE)


def is_native(preset: Preset, config: Config) -> bool:
    """The command is the agent's own program, and so takes that program's flags."""
    named = Path(preset.command).name == agent_of(preset).command
    return named or preset.command == config.settings.claude_path


def preset_agent(config: Config, wanted: str) -> str | None:
    """Return the id of the agent that a preset surely runs. A wrapper could start any."""
    with suppress(Problem):  # Its preset is gone, or is the repository's and not yet trusted.
        preset = find_preset(config, wanted)
        return agent_of(preset).id if is_native(preset, config) else None
    return None


def is_installed(preset: Preset, env: Mapping[str, str], folder: Path) -> bool:
    return find_program(preset.command, env, folder) is not None


def missing_command(preset: Preset) -> Problem:
    hint = "Install it, put its folder on your PATH, or correct the preset in Settings."
    if " " in preset.command:
        hint = "The command is one word or path; its arguments go in `args`."
    message = f"The command `{preset.command}` of the preset '{preset.name}' was not found."
    return Problem(message, hint, "no_command")


def check_wishes(preset: Preset, config: Config, options: SessionOptions) -> None:
    """A mode that cannot be passed on must not seem to hold."""
    agent, native = agent_of(preset), is_native(preset, config)
    hint = "Leave it out, or put the program's own flag in a preset."
    if options.mode == "sandboxed":
        sandbox_of(agent.id, preset.name)
        require_bare(preset, native)
    elif options.mode not in (None, "default") and not (native and options.mode in agent.modes):
        raise Problem(f"{preset.name} has no mode '{options.mode}'.", hint, "bad_input")
    elif options.mode and _overrides(agent, preset.args, options.mode):
        cause = f"{preset.name} chooses its own mode in its arguments."
        raise Problem(cause, "Leave the mode out, or use another preset.", "bad_input")
    if options.model and not (native and agent.model_flag):
        raise Problem(f"{preset.name} cannot be given a model.", hint, "bad_input")


def stays_within(preset: Preset, config: Config, modes: Iterable[str]) -> bool:
    """Its command line surely asks as much as one of these modes. What we cannot read may not."""
    if preset in built_in(config):
        return True
    agent = agent_of(preset)
    harmless = f"{agent.model_flag} {agent.briefing_flag} {agent.chooses_conversation}".split()
    allowed = [[], *(_words(agent.modes[mode].split()) for mode in modes if mode in agent.modes)]
    others = (take_flag(args, *harmless)[0] for args in (preset.args, preset.fallback_args or []))
    given = (_words(word for arg in args for word in _spelled_out(agent, arg)) for args in others)
    return not preset.protocol and is_native(preset, config) and all(g in allowed for g in given)


def reported_mode_of(preset: Preset, config: Config) -> str | None:
    """Return the mode that its arguments choose, for Claude, whose sessions report theirs."""
    if preset.protocol or agent_of(preset) is not CLAUDE or not is_native(preset, config):
        return None
    others, mode = take_flag(preset.args, "--permission-mode")
    if chooses_mode(CLAUDE, others):
        return "bypassPermissions"
    return mode and (as_mode(mode) or "default")  # which is how one such as `dontAsk` shows


def running_preset(record: SessionRecord, preset: Preset, options: SessionOptions) -> SessionRecord:
    """Return a new record, made into that of a terminal."""
    program = agent_of(preset).id
    fields = {"kind": "terminal", "agent": preset.id, "program": program}
    fields |= {"preset_name": preset.name, "name": options.name or preset.name}
    return record.model_copy(update=fields)


def _overrides(agent: Agent, args: list[str], mode: str) -> bool:
    """Its arguments choose another mode, which may allow more than the one that is wanted."""
    given = _words(word for arg in args for word in _spelled_out(agent, arg))

    def has_a_mode() -> bool:
        flags = [word for word in given if word.startswith("-")]
        return chooses_mode(agent, [*given[:1], *flags])  # The first may be a subcommand.

    if mode in ("default", "bypassPermissions") or not (chooses_mode(agent, args) or has_a_mode()):
        return False
    for flag in re.split(r" (?=-)", agent.modes[mode]):
        wanted, before = _words(flag.split()), len(given)
        for at in reversed(range(len(given))):
            if given[at : at + len(wanted)] == wanted:
                del given[at : at + len(wanted)]
        if len(given) == before:
            return True
    return has_a_mode()


def _spelled_out(agent: Agent, arg: str) -> list[str]:
    if re.fullmatch(r"-[a-z]{2,}", arg):  # as in `-sy`
        return [f"-{letter}" for letter in arg[1:]]
    return agent.shorthands[arg].split() if arg in agent.shorthands else [arg]


def _words(args: Iterable[str]) -> list[str]:
    """Return the arguments with each flag apart from its value."""
    return [word for arg in args for word in (arg.split("=", 1) if arg[:1] == "-" else [arg])]


def is_bare(preset: Preset, config: Config) -> bool:
    """A preset's own arguments would win over a choice of mode or model."""
    return is_native(preset, config) and not preset.args


def _modes(agent: Agent) -> list[ModeChoice]:
    known = ADAPTERS.get(agent.id, ADAPTERS[CLAUDE.id]).modes_here
    return [
        _ITS_OWN_MODE if mode.id == "default" and not agent.needs_mode else mode
        for mode in known
        if mode.id in agent.modes or (mode.id == "sandboxed" and agent.id in ADAPTERS)
    ]


def _own(config: Config) -> list[Preset]:
    presets = [preset for preset in config.command_presets.presets if not preset.protocol]
    return [] if presets == [DEFAULT_PRESET] else presets  # That is the built-in Claude.


def _default(config: Config) -> Preset:
    presets = [*_own(config), *built_in(config)]
    wanted = config.command_presets.default_preset_id
    return next((preset for preset in presets if preset.id == wanted), presets[0])
