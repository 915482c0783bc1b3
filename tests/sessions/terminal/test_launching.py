"""What an agent's terminal is started with, and which screens then get no prompt."""

import json

import pytest

from autosteer.config.schema import Config, Preset
from autosteer.sessions.model import SessionOptions
from autosteer.sessions.presets import check_wishes
from autosteer.sessions.terminal.launching import Hooks, plan_run
from autosteer.system.errors import Problem
from tests.support.agents import SCREENS
from tests.support.lone_state import LoneState
from tests.support.repos import write


@pytest.fixture
def plan(tmp_path):
    record = LoneState(tmp_path).state.record

    def plan(line, contained=False, **fields):
        command, *args = line.split()
        preset = Preset(id="a", name="A", command=command, args=args)
        wanted = record.model_copy(update={"unsent": ["Go on"], **fields})
        hooks = None if contained else Hooks("", "", tmp_path / "hooks")
        return plan_run(wanted, preset, Config(), {"HOME": str(tmp_path)}, hooks, False)

    return plan


def test_a_folder_that_is_named_like_an_agent_is_not_that_agent(plan):
    assert plan("my-claude --add-dir ../opencode").agent.id == "claude"


def test_a_script_around_opencode_gets_its_prompt_as_an_argument_and_no_flag(tmp_path):
    record = LoneState(tmp_path).state.record.model_copy(update={"unsent": ["Go on"]})
    preset = Preset(id="a", name="A", command="./wrap", detectionStrategy="opencode")
    planned = plan_run(record, preset, Config(), {"HOME": str(tmp_path)}, None, False)
    assert (planned.argv, planned.known) == (["./wrap", "--prompt", "Go on"], False)
    assert "ask" in planned.env["OPENCODE_CONFIG_CONTENT"]


def screen(name):
    return (SCREENS / f"{name}.txt").read_text()


@pytest.mark.parametrize(
    ("line", "added"),
    [
        ("qwen", "--approval-mode default"),
        ("npx @qwen-code/qwen-code", "--approval-mode default"),
        ("qwen --yolo", ""),
        ("copilot", "--mode interactive"),
        ("npx opencode-ai@1", "--agent build"),
        ("cline --plan", "-i --auto-approve false"),
    ],
)
def test_it_asks_unless_its_preset_says_otherwise_and_its_prompt_is_typed(plan, line, added):
    planned = plan(line)
    assert (planned.argv, planned.types_prompt) == ([*line.split(), *added.split()], True)


def test_opencode_asks_in_a_container_too_and_keeps_its_subagents(plan):
    rules = json.loads(plan("opencode", contained=True).carried["OPENCODE_CONFIG_CONTENT"])
    assert rules["permission"] == {"edit *": {"*": "ask"}, "bash *": {"*": "ask"}}
    assert "OPENCODE_CONFIG_CONTENT" not in plan("opencode", mode="bypassPermissions").env


def test_opencodes_hosted_model_gets_a_prompt_only_once_it_is_chosen(plan, tmp_path):
    hosted, waiting = screen("opencode-idle-hosted"), plan("opencode")
    assert not waiting.objection(screen("opencode-idle"))
    assert waiting.objection(hosted)
    assert plan("opencode", model="gone/model").objection(hosted)
    assert not plan("opencode -m opencode/big-pickle").objection(hosted)
    with pytest.raises(Problem, match="no model that you chose"):
        plan("opencode run")

    picked = {"recent": [{"providerID": "opencode", "modelID": "big-pickle"}]}
    write(tmp_path, {".local/state/opencode/model.json": json.dumps(picked)})
    assert not waiting.objection(hosted)
    assert plan("opencode run").has_prompt


@pytest.mark.parametrize(
    ("command", "asking", "unasking"),
    [
        ("copilot", "github-copilot-idle", "github-copilot-idle-shaded"),
        ("kimi", "kimi-idle", "kimi-idle-unasking"),
    ],
)
def test_a_mode_that_does_not_ask_must_have_been_chosen(plan, command, asking, unasking):
    assert not plan(command).objection(screen(asking))
    assert "does not ask" in plan(command).objection(screen(unasking))
    assert not plan(command, mode="bypassPermissions").objection(screen(unasking))
    assert not plan(f"{command} --yolo").objection(screen(unasking))


def test_a_preset_that_chooses_a_mode_which_asks_has_not_chosen_allow_all(plan):
    for line in ("copilot --plan", "copilot --mode interactive"):
        assert "does not ask" in plan(line).objection(screen("github-copilot-idle-shaded"))


def test_our_name_for_codexs_usual_model_is_not_passed_on(plan):
    assert plan("codex", contained=True, model="default").argv == ["codex"]
    assert plan("codex", contained=True, model="o3").argv == ["codex", "--model=o3"]
    assert "--model=default" in plan("claude", contained=True, model="default").argv


@pytest.mark.parametrize("line", ["copilot --yolo", "cline --auto-approve true", "qwen -y"])
def test_a_mode_that_the_preset_would_override_is_refused(line):
    command, *args = line.split()
    preset = Preset(id="a", name="A", command=command, args=args)
    check_wishes(preset, Config(), SessionOptions(mode="default"))
    with pytest.raises(Problem, match="chooses its own mode"):
        check_wishes(preset, Config(), SessionOptions(mode="plan"))


def test_a_mode_that_the_preset_chooses_too_is_accepted():
    preset = Preset(id="a", name="A", command="claude", args=["--permission-mode=plan"])
    check_wishes(preset, Config(), SessionOptions(mode="plan"))


def test_a_mode_whose_name_begins_another_is_not_that_one():
    preset = Preset(id="a", name="A", command="qwen", args=["--approval-mode", "auto-edit"])
    with pytest.raises(Problem, match="chooses its own mode"):
        check_wishes(preset, Config(), SessionOptions(mode="auto"))


def test_a_preset_may_choose_a_mode_whose_own_flags_have_an_equals_sign():
    args = ["--mode", "interactive", "--allow-tool=write"]
    preset = Preset(id="a", name="A", command="copilot", args=args)
    check_wishes(preset, Config(), SessionOptions(mode="acceptEdits"))


def test_a_preset_that_chooses_the_mode_and_another_too_is_refused():
    args = ["--permission-mode", "plan", "--dangerously-skip-permissions"]
    preset = Preset(id="a", name="A", command="claude", args=args)
    with pytest.raises(Problem, match="chooses its own mode"):
        check_wishes(preset, Config(), SessionOptions(mode="plan"))


@pytest.mark.parametrize(
    ("mode", "line"),
    [
        ("plan", "cline --plan --auto-approve false"),
        ("acceptEdits", "copilot --allow-tool=write --mode interactive"),
        ("plan", "copilot --plan"),
        ("plan", "claude --permission-mode plan --permission-mode plan"),
    ],
)
def test_a_preset_may_spell_the_mode_another_way_but_not_add_a_looser_one(mode, line):
    command, *args = line.split()
    preset = Preset(id="a", name="A", command=command, args=args)
    check_wishes(preset, Config(), SessionOptions(mode=mode))
    preset.args.append("--dangerously-skip-permissions" if command == "claude" else "--yolo")
    with pytest.raises(Problem, match="chooses its own mode"):
        check_wishes(preset, Config(), SessionOptions(mode=mode))


def test_a_flag_of_a_mode_is_told_from_the_words_around_it():
    def check(*args):
        preset = Preset(id="a", name="A", command="cline", args=["--auto-approve", "false", *args])
        check_wishes(preset, Config(), SessionOptions(mode="plan"))

    check("--plan", "fix it")
    with pytest.raises(Problem, match="chooses its own mode"):
        check("--system", "never suggest --plan")


def test_a_grouped_flag_chooses_a_mode_and_a_value_does_not():
    def check(command, *args):
        preset = Preset(id="a", name="A", command=command, args=list(args))
        check_wishes(preset, Config(), SessionOptions(mode="plan"))

    check("opencode", "--agent", "plan", "--title=attach")
    with pytest.raises(Problem, match="chooses its own mode"):
        check("gemini", "-sy")
