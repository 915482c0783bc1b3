"""Which environment a task's agent gets after a restart."""

from types import SimpleNamespace

import pytest

from autosteer.sessions.model import SessionRecord
from autosteer.sessions.providers import Providers
from autosteer.system.errors import Problem
from autosteer.tasks.queue.environment import TaskEnvironments

BEDROCK = {"CLAUDE_CODE_USE_BEDROCK": "1"}


def after_a_restart(program, before, after):
    shell = SimpleNamespace(for_child=dict, shell_problem=lambda: None)
    record = SessionRecord.model_construct(id="s", worktree_id="w", program=program)
    mark = Providers(shell, lambda: before).note(record, before)
    return Providers(shell, lambda: after).kept(
        record.model_copy(update={"providers": mark}), after
    )


@pytest.mark.parametrize(
    ("program", "before", "after"),
    [
        ("claude", {}, {}),
        ("claude", {}, {"OPENAI_API_KEY": "new"}),
        ("claude", {"AWS_PROFILE": "shop"}, {}),
        ("claude", {"ANTHROPIC_API_KEY": "old"}, {"ANTHROPIC_API_KEY": "new"}),
        ("codex", {"ANTHROPIC_API_KEY": "old"}, {}),
        ("gemini", {"GEMINI_CLI_IDE_SERVER_PORT": "1"}, {"GEMINI_CLI_IDE_SERVER_PORT": "2"}),
    ],
)
def test_what_does_not_choose_its_provider_holds_no_agent_up(program, before, after):
    assert after_a_restart(program, before, after) == after


def test_an_agent_that_had_no_variables_starts_without_the_senders():
    after = {"ANTHROPIC_API_KEY": "new", "EDITOR": "vi"}
    assert after_a_restart("claude", {}, after) == {"EDITOR": "vi"}


@pytest.mark.parametrize(
    ("program", "before", "after"),
    [
        ("claude", BEDROCK | {"AWS_PROFILE": "shop"}, BEDROCK),
        ("codex", {"OPENAI_BASE_URL": "http://127.0.0.1:1"}, {}),
        ("opencode", {"ANTHROPIC_API_KEY": "old"}, {}),
    ],
)
def test_an_agent_whose_variables_are_gone_is_refused(program, before, after):
    with pytest.raises(Problem, match="provider variables"):
        after_a_restart(program, before, after)


def test_a_task_fits_its_own_environment_whatever_its_agents_are_called():
    environments = TaskEnvironments(SimpleNamespace(for_child=dict), lambda: BEDROCK)
    mark = environments.fingerprint_of(BEDROCK, ["claude", "my agent"])
    assert environments.fits(SimpleNamespace(id="t", environment=mark))
