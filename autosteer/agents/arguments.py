"""The command line of one run of an agent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from autosteer.agents.table import Agent

# Linux refuses an argument over 128 KiB. A longer prompt is pasted once the agent is ready.
PROMPT_BYTES = 100_000

_ONE_WORD = re.compile(r"\w[\w-]*")
_CHOOSES_MODE = ("--permission-mode", "--dangerously-skip-permissions", "--approval-mode", "--yolo")
_NAMES_CONVERSATION = ("--resume", "-r", "--session-id")
_CHOOSES_CONVERSATION = (*_NAMES_CONVERSATION, "--continue", "-c", "--fork-session")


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
    name = re.compile(rf"(?:.*/)?{re.escape(agent.command)}(?:-code)?(?:@[^/]*)?")
    at = next((at for at, arg in enumerate(args) if name.fullmatch(arg)), None)
    return None if at is None else list(args[at + 1 :])


def shows_its_box(agent: Agent, args: Sequence[str]) -> bool:
    """With these arguments it is interactive, and we know where it takes a prompt."""
    subcommand = bool(args) and not args[0].startswith("-") and args[0] not in ("resume", "fork")
    return bool(agent.box) and not subcommand and not has_flag(args, *agent.batch.split())


def picks_conversation(agent: Agent, args: Sequence[str]) -> bool:
    """It cannot be given the id of a new conversation. Codex has no flag for that, and Gemini
    restarts itself with the same arguments, and then refuses the id."""
    return agent.id != "claude" or has_flag(args, *_CHOOSES_CONVERSATION)


def with_wishes(agent: Agent, own: Sequence[str], wishes: Wishes) -> list[str]:
    """The user's own arguments come first, and win."""
    args = list(own)
    if agent.id == "claude" and not has_flag(args, "--teammate-mode"):
        args += ["--teammate-mode", "in-process"]  # Teams would otherwise open tmux panes.
    if agent.id == "cline" and shows_its_box(agent, own) and not has_flag(args, "-i", "--tui"):
        args += ["-i"]
    if agent.id == "cline" and not has_flag(args, "--auto-approve", "--yolo", "-y"):
        args += ["--auto-approve", "false"]  # By itself it asks for nothing.
    if wishes.mode and wishes.mode in agent.modes and not has_flag(args, *_CHOOSES_MODE):
        args += [agent.mode_flag, agent.modes[wishes.mode]]
    # We list `default` among Codex's models, but it has no such alias.
    model = None if (agent.id, wishes.model) == ("codex", "default") else wishes.model
    if model and agent.model_flag and not has_flag(args, agent.model_flag, "-m"):
        args += [f"{agent.model_flag}={model}"]  # Joined, so that it is never a flag itself.
    if not wishes.conversation_id:
        return args
    if agent.id == "codex":
        args, _ = take_flag(args, "resume", "fork", "--last", "--all")
        return ["resume", wishes.conversation_id, *args]
    args, _ = take_flag(args, *_CHOOSES_CONVERSATION)
    return [*args, "--resume" if wishes.resume else "--session-id", wishes.conversation_id]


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
