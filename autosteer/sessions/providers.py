"""Keeps a conversation with its provider, whoever wakes it. No environment is ever stored."""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path

from autosteer.agents.adapters import USAGE_RECORDS
from autosteer.agents.secrets import SECRET_NAME
from autosteer.sessions.model import Env, SessionRecord
from autosteer.system.environment import Environments
from autosteer.system.errors import Problem

USUAL = "usual"  # those of the login shell, whichever it has by now
# These choose an agent's provider or account.
_PROVIDERS = re.compile(
    r"(?!GEMINI_CLI_IDE_)"  # An editor gives each of its windows others.
    r"(ANTHROPIC|OPENAI|AZURE_OPENAI|OPENROUTER|GEMINI|GOOGLE_(API|CLOUD|GEMINI|GENAI|VERTEX)"
    r"|QWEN|DASHSCOPE|COPILOT|OPENCODE)_\w+"
    r"|CLAUDE_CONFIG_DIR|CLAUDE_CODE_(USE_\w+|OAUTH_TOKEN)|CODEX_(HOME|API_KEY)|AWS_PROFILE"
)
# How those begin that an agent reads. One that is not listed may read any.
_READ_BY = {
    "claude": ("ANTHROPIC_", "CLAUDE_"),
    "codex": ("OPENAI_", "AZURE_OPENAI_", "OPENROUTER_", "CODEX_"),
}
_CLOUDS = ("AWS_", "GOOGLE_CLOUD_")
_FOLDERS = ("_HOME", "_DIR", "_DB")  # A record has its agent's folder, so none is ever lost.
_LOGIN_IN_URL = re.compile(r"(?<=://)[^/]*@|\?.*")


def fingerprint(env: Env) -> str:
    """Equal for environments that lead agents to the same providers. No secret goes into it."""
    chosen = sorted(
        (name, "" if SECRET_NAME.search(name) or "HEADER" in name else _LOGIN_IN_URL.sub("", value))
        for name, value in env.items()
        if value and _PROVIDERS.fullmatch(name)
    )
    return hashlib.sha256(ascii(chosen).encode()).hexdigest()[:16]


def read_by(program: str, env: Env) -> dict[str, str]:
    """Return the variables that choose this agent's provider or account."""
    read = _READ_BY.get(program, ("",))
    if program == "claude" and any(name.startswith("CLAUDE_CODE_USE_") for name in env):
        read += _CLOUDS
    return {name: env[name] for name in env if name.startswith(read) and _PROVIDERS.fullmatch(name)}


def _choices(program: str, env: Env) -> dict[str, str]:
    return {name: env[name] for name in read_by(program, env) if not name.endswith(_FOLDERS)}


class Providers:
    """Its methods may wait for the login shell."""

    def __init__(self, environments: Environments, of_server: Callable[[], Env]) -> None:
        self._environments = environments
        self._of_server = of_server
        self._had: dict[str, Env] = {}  # by session
        self._chosen: dict[str, Env] = {}  # by worktree

    def note(self, record: SessionRecord, env: Env) -> str:
        """Remember what a session starts with, and return what stands for that in its record."""
        self._had[record.id] = env
        return self._marks(record, env)[0]

    def pass_on(self, session_id: str, to_fork: str) -> None:
        if env := self._had.get(session_id):
            self._had[to_fork] = env

    def choose(self, worktree_id: str, env: Env) -> None:
        """Resuming a task chooses for those of its sessions whose environments are lost."""
        self._chosen[worktree_id] = env

    def would_choose(self, record: SessionRecord, env: Env) -> bool:
        """Whether resuming its task with this would give a session other providers."""
        is_lost = record.providers and record.id not in self._had
        return bool(is_lost) and record.providers not in self._marks(record, env)

    def kept(self, record: SessionRecord, offered: Env, in_a_task: bool = True) -> Env:
        """Return the offered one, which may have a newer key, unless it has other providers."""
        if not record.providers or record.providers in self._marks(record, offered):
            return offered
        if env := self._had.get(record.id) or self._chosen.get(record.worktree_id):
            return env
        if not in_a_task:
            return offered
        if record.providers == USUAL and not self._environments.shell_problem():
            others = _choices(record.program, offered)
            return {name: value for name, value in offered.items() if name not in others}
        if record.providers in self._marks(record, env := self._of_server()):
            return env
        raise Problem(
            "AutoSteer was restarted with other provider variables than this task's agent had.",
            f"Run `autosteer task resume {record.worktree_id}` in a shell with the earlier ones. "
            "Resumed anywhere else, it gets the provider that is set there.",
        )

    def for_successor(self, record: SessionRecord, offered: Env, in_a_task: bool) -> Env:
        """For a new session of the same agent, which gets a closed one's provider and account."""
        env = self._environments.for_child(self.kept(record, offered, in_a_task))
        files, home = USAGE_RECORDS.get(record.program), record.agent_home
        if files and home and Path(home) != files.home_of(env) and Path(home).exists():
            return files.with_home(env, Path(home))
        return env

    def _marks(self, record: SessionRecord, env: Env) -> list[str]:
        own, usual = (
            fingerprint(_choices(record.program, self._environments.for_child(given)))
            for given in (env, {})
        )
        return [USUAL, own] if own == usual else [own]
