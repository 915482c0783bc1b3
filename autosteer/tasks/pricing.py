"""Refusing a budget that could not be kept."""

from autosteer.agents.adapters import DEFAULT, USAGE_RECORDS
from autosteer.agents.prices import list_price_of
from autosteer.agents.usage import Tokens
from autosteer.config.schema import Config
from autosteer.sessions.chat.agents import find_chat_agent
from autosteer.sessions.model import SHELL, SessionOptions
from autosteer.sessions.presets import agent_of, find_preset
from autosteer.system.errors import Problem


def program_of(config: Config, options: SessionOptions) -> str:
    """Return the id of the agent that a session with these options runs."""
    if options.shell:
        return SHELL
    if options.agent:
        return agent_of(find_preset(config, options.agent)).id
    return find_chat_agent(config, options.chat or DEFAULT.chat_id).adapter.id


def require_reports(program: str) -> None:
    if program not in USAGE_RECORDS:
        raise _refusal("this agent does not report what it uses")


def require_a_price(config: Config, options: SessionOptions) -> None:
    """An agent's own choice of model shows only in its first response, which is stopped then."""
    program = program_of(config, options)
    is_told = program == DEFAULT.id and not options.agent
    require_reports(program)
    if config.devcontainer.exec_command and not is_told:
        raise _refusal("this agent keeps its records in the devcontainer")
    aliases = {each.value for each in DEFAULT.aliases} if program == DEFAULT.id else set()
    model = options.model or (config.settings.default_model if program == DEFAULT.id else None)
    name = model and model.partition("[")[0]
    if name and name not in aliases and list_price_of(name, Tokens()) is None:
        raise _refusal(f"the price of {model} is not known")


def _refusal(why: str) -> Problem:
    hint = "Leave the budget out, or choose another agent or model."
    return Problem(f"A budget cannot be kept, since {why}.", hint, "bad_input")
