"""The agents that a chat can have: those that are built in, and presets that speak ACP."""

from dataclasses import dataclass
from pathlib import Path

from autosteer.agents.abilities import Ability
from autosteer.agents.adapter import Adapter, FindItem
from autosteer.agents.adapters import ADAPTERS, BUILT_IN, DEFAULT, OF_PRESETS
from autosteer.agents.chat import ChatProtocol, ChatSetup, ModeChoice, ModelChoice
from autosteer.agents.items import Attachment
from autosteer.config.schema import Config, Preset
from autosteer.sessions.chat.attachments import BY_PATH, PDF, TEXT
from autosteer.sessions.model import Env, SessionOptions, SessionRecord
from autosteer.sessions.presets import find_preset, is_native, missing_command
from autosteer.sessions.runs import Launch
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.system.programs import find_program


class AgentTraits(Model):
    """What the page needs to know of an adapter."""

    id: str  # a session's `program`
    chat: str | None  # its id as a chat's agent, which for a preset is the preset's own
    name: str
    install_hint: str
    modes: list[ModeChoice]
    efforts: list[str]
    aliases: list[ModelChoice]
    abilities: list[Ability]
    has_settings: bool  # the default mode and model in the settings are its own

    @classmethod
    def of(cls, adapter: Adapter) -> "AgentTraits":
        return cls(
            id=adapter.id,
            chat=None if adapter.id == OF_PRESETS else adapter.chat_id,
            name=adapter.program.name,
            install_hint=adapter.program.install_hint,
            modes=adapter.modes_here,
            efforts=list(adapter.efforts),
            aliases=list(adapter.aliases),
            abilities=sorted(adapter.abilities),
            has_settings=adapter is DEFAULT,
        )


@dataclass(frozen=True)
class ChatAgent:
    adapter: Adapter
    preset: Preset | None = None

    @property
    def id(self) -> str:
        return self.preset.id if self.preset else self.adapter.chat_id

    @property
    def name(self) -> str:
        return self.preset.name if self.preset else self.adapter.program.name

    @property
    def known_id(self) -> str | None:
        """The id of its entry in the table. A preset could start any agent."""
        return None if self.preset else self.adapter.id

    @property
    def command(self) -> str:
        """What runs it in a container."""
        return self.preset.command if self.preset else self.adapter.program.command

    def find_program(self, config: Config, env: Env, folder: Path) -> str:
        if not self.preset:
            return self.adapter.find_program(config, env)
        if found := find_program(self.preset.command, env, folder):
            return found
        raise missing_command(self.preset)

    def is_installed(self, config: Config, env: Env, folder: Path) -> bool:
        if config.devcontainer.exec_command:  # What is in there cannot be seen.
            return True
        configured = self.adapter.program.configured_command(config)
        return find_program(configured or self.command, env, folder) is not None

    def is_wanted(self, config: Config, env: Env) -> bool:
        """Whether it is installed, or the settings say where it should be."""
        configured = self.adapter.program.configured_command(config)
        return bool(configured) or self.is_installed(config, env, Path.home())

    def launch(self, command: str, setup: ChatSetup, env: Env, folder: Path) -> Launch:
        program = self.adapter.program
        arguments = [*(self.preset.args if self.preset else []), *program.arguments(setup)]
        argv = [*program.launcher(setup), command, *arguments]
        own, carried = program.variables(setup, env), program.variables(setup, {})
        return Launch(argv, folder, {**env, **own}, program.install_hint, carried)

    def protocol(self, setup: ChatSetup, env: Env, find: FindItem) -> ChatProtocol:
        protocol = self.adapter.protocol(setup, env, find)
        protocol.name = self.name
        return protocol

    def require(self, ability: Ability, lack: str, hint: str = "Leave it out.") -> None:
        if ability not in self.adapter.abilities:
            raise Problem(f"{self.name} {lack}.", hint, "bad_input")

    def check_attachment(self, file: Attachment) -> None:
        if file.media_type != TEXT:
            ability: Ability = "documents" if file.media_type == PDF else "images"
            self.require(ability, f"cannot be sent {file.name}", BY_PATH)

    def check_choices(self, mode: str | None, effort: str | None) -> None:
        """A choice that cannot be passed on must not seem to hold."""
        modes, efforts = [each.id for each in self.adapter.modes], self.adapter.efforts
        if mode and mode not in modes and not self.preset:  # A preset's agent is asked.
            hint = f"Choose one of: {', '.join(modes)}."
            raise Problem(f"{self.name} has no mode '{mode}'.", hint, "bad_input")
        if effort:
            self.require("efforts", "has no choice of effort")
        if effort and efforts and effort not in efforts:
            hint = f"Choose one of: {', '.join(efforts)}."
            raise Problem(f"{self.name} has no effort '{effort}'.", hint, "bad_input")


def chat_agents(config: Config) -> list[ChatAgent]:
    """A preset cannot take the name of an agent that is built in."""
    taken = {adapter.chat_id for adapter in BUILT_IN}
    presets = (p for p in config.command_presets.presets if p.protocol and p.id not in taken)
    return [*map(ChatAgent, BUILT_IN), *(ChatAgent(ADAPTERS[OF_PRESETS], p) for p in presets)]


def find_chat_agent(config: Config, wanted: str) -> ChatAgent:
    """By id, else by name."""
    agents = chat_agents(config)
    by_id = (agent for agent in agents if agent.id == wanted)
    by_name = (a for a in agents if wanted.casefold() in (a.name.casefold(), a.adapter.id))
    if found := next(by_id, None) or next(by_name, None):
        return found
    hint = f"Choose one of: {', '.join(agent.id for agent in agents)}."
    raise Problem(f"There is no chat agent '{wanted}'.", hint, "not_found")


def agent_of_chat(config: Config, record: SessionRecord) -> ChatAgent:
    """A chat that was a terminal has the id of that terminal's preset as its `agent`."""
    if record.program != OF_PRESETS:
        return ChatAgent(ADAPTERS[record.program])
    # By id alone, since another that has this as its name may have another provider.
    if found := next((a for a in chat_agents(config) if a.preset and a.id == record.agent), None):
        return found
    hint = f"Add a preset with the id '{record.agent}' again, or continue with another agent."
    raise Problem(f"This chat's preset '{record.agent_name}' has gone.", hint, "not_found")


def require_no_namesake(config: Config, agent: ChatAgent) -> None:
    """A prompt that is meant for a preset must not go to the built-in agent that has its id."""
    for preset in config.command_presets.presets:
        if preset.protocol and preset.id == agent.id and not agent.preset:
            cause = f"The preset '{preset.name}' has the id of {agent.name}, '{agent.id}'."
            raise Problem(cause, "Give the preset another id.", "bad_input")


def default_chat_agent(config: Config, env: Env, last_used: str | None) -> ChatAgent:
    """No prompt goes to another provider merely because a program is missing from the PATH."""
    usual, home = ChatAgent(DEFAULT), Path.home()
    if usual.is_wanted(config, env):
        return usual
    agents = chat_agents(config)
    if known := next((agent for agent in agents if agent.id == last_used), None):
        return known
    installed = [agent for agent in agents if agent.is_installed(config, env, home)]
    if len(installed) > 1:
        hint = f"Name one with --chat: {', '.join(agent.id for agent in installed)}."
        raise Problem("Several agents could have this chat.", hint, "bad_input")
    return installed[0] if installed else usual


def require_other_view(record: SessionRecord, config: Config) -> None:
    adapter, is_terminal = ADAPTERS.get(record.program), record.kind == "terminal"
    if not adapter or "terminal" not in adapter.abilities:
        raise Problem("This session has no other view.", code="bad_input")
    is_all_in_the_chat = record.chat.missing_from and not record.spoken
    if is_terminal and not (record.conversation_id or is_all_in_the_chat):
        cause = "This terminal has no conversation that a chat could go on with."
        raise Problem(cause, "Send it a prompt first.", "bad_input")
    if is_terminal and adapter is DEFAULT:  # Its chat needs no preset, which may have gone.
        return
    preset = find_preset(config, record.agent)
    # Its arguments may choose the provider, and only Claude's are known well enough to tell.
    if adapter is not DEFAULT and (preset.args or not is_native(preset, config)):
        cause = f"The preset '{preset.name}' has its own command line, which a chat does not use."
        raise Problem(cause, "Continue with another agent instead.", "bad_input")


def options_of(record: SessionRecord, config: Config) -> SessionOptions:
    """Return the options of a new chat that has the same agent."""
    return SessionOptions(chat=agent_of_chat(config, record).id)
