"""The command line of one run of an agent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from autosteer.agents.table import Agent

# Linux refuses an argument over 128 KiB. A longer prompt is pasted once the agent is ready.
PROMPT_BYTES = 100_000

_ONE_WORD = re.compile(r"\w[\w-]*")
_NAMES_A_FOLDER = re.compile(r"-C|--[\w-]*(?:dir|directory|directories|cwd|folder)")


@dataclass(frozen=True)
class Wishes:
    mode: str | None = None
    model: str | None = None
    conversation_id: str | None = None
    resume: bool = False  # else the conversation is a new one, with that id


def has_flag(args: Sequence[str], *flags: str) -> bool:
    return any(arg.partition("=")[0] in flags for arg in args)


def take_flag(args: Sequence[str], *flags: str) -> tuple[list[str], str | None]:
    """The arguments without these flags, and the last value that one of them had."""
    kept: list[str] = []
    value, expects_value = None, False
    for arg in args:
        name, equals, attached = arg.partition("=")
        if name in flags:
            value, expects_value = attached or value, not equals
        elif expects_value and not arg.startswith("-"):
            value, expects_value = arg, False
        else:
            kept.append(arg)
            expects_value = False
    return kept, value


def after_its_name(agent: Agent, args: Sequence[str]) -> list[str] | None:
    """What a launcher passes on to the agent that it names, as in `npx -y cline@3 --plan`."""
    name = re.compile(rf"(?:.*/)?(?:{agent.launched_as})(?:@[^/]*)?")
    named = (at for at, arg in enumerate(args) if name.fullmatch(arg))
    at = next((at for at in named if not (at and _NAMES_A_FOLDER.fullmatch(args[at - 1]))), None)
    return None if at is None else list(args[at + 1 :])


def shows_its_box(agent: Agent, args: Sequence[str]) -> bool:
    """With these arguments it is interactive, and we know where it takes a prompt."""
    subcommand = bool(args) and not args[0].startswith("-") and args[0] not in ("resume", "fork")
    return bool(agent.box) and not subcommand and not has_flag(args, *agent.batch.split())


def picks_conversation(agent: Agent, args: Sequence[str]) -> bool:
    """It cannot be given the id of a new conversation."""
    return not agent.new_conversation or has_flag(args, *agent.chooses_conversation.split())


def chooses_mode(agent: Agent, args: Sequence[str]) -> bool:
    return has_flag(args, *agent.chooses_mode.split())


def with_wishes(agent: Agent, own: Sequence[str], wishes: Wishes) -> list[str]:
    """The user's own arguments come first, and win."""
    args, always, interactive = list(own), agent.always.split(), agent.interactive_flags.split()
    if not has_flag(own, *always[:1]):
        args += always
    if shows_its_box(agent, own) and not has_flag(own, *interactive):
        args += interactive[:1]
    mode = wishes.mode or "default"
    if (agent.needs_mode or mode != "default") and not chooses_mode(agent, own):
        args += agent.modes.get(mode, "").split()
    model = None if wishes.model == agent.usual_model else wishes.model
    if model and agent.model_flag and not has_flag(args, agent.model_flag, "-m"):
        args += [f"{agent.model_flag}={model}"]  # Joined, so that it is never a flag itself.
    if not wishes.conversation_id:
        return args
    args, _ = take_flag(args, *agent.chooses_conversation.split())
    words = agent.resume if wishes.resume else agent.new_conversation
    naming = [word.format(wishes.conversation_id) for word in words.split()]
    return [*args, *naming] if words.startswith("-") else [*naming, *args]


def prompt_arguments(agent: Agent, prompt: str, native: bool) -> list[str]:
    """Nothing, if it cannot be an argument. `native`: the command is the agent's own program."""
    if len(prompt.encode(errors="replace")) > PROMPT_BYTES or "\0" in prompt:
        return []
    if native and agent.prompt_flag in ("", "--") and _ONE_WORD.fullmatch(prompt):
        prompt += " "  # Else `update` would be the program's own subcommand, even after `--`.
    if agent.prompt_flag == "--" and native:
        return ["--", prompt]
    flag = [agent.prompt_flag] if agent.prompt_flag.strip("-") else []
    return [*flag, f" {prompt}" if prompt.startswith("-") else prompt]
