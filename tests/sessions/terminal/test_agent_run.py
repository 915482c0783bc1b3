"""An agent terminal's state, dialogs and prompts, under a fake clock and with no process."""

import pytest

from autosteer.agents.table import AGENTS
from autosteer.sessions.terminal import dialogs, turns
from autosteer.sessions.terminal.prompter import STUCK_SECONDS
from autosteer.sessions.terminal.view import SETTLE_SECONDS
from autosteer.system.errors import Problem
from tests.support.drawn_agent import DrawnAgent

MOMENT = 0.05  # long enough for a look at new output
LONG = 60
HINT = "Ask Codex to do anything"
PASTE = b"\x1b[200~merge it\x1b[201~"
PERMISSION = {
    "hook_event_name": "PermissionRequest",
    "session_id": "c",
    "tool_name": "Bash",
    "tool_input": {"command": "touch a"},
}


@pytest.fixture
def start(tmp_path):
    """Starts an agent that has come to rest."""
    agents = []

    def start(id):
        agents.append(agent := DrawnAgent(tmp_path, id))
        agent.draw(f"{id}-idle", "idle" if AGENTS[id].reports else None)
        assert agent.after(LONG).state == "idle"
        return agent

    yield start
    assert not [failure for agent in agents for failure in agent.failures]


def test_a_screen_without_a_sign_of_work_ends_the_turn_only_once_it_stands_still(start):
    agent = start("cursor")
    agent.draw("cursor-busy")
    assert agent.after(MOMENT).state == "busy"
    agent.draw("cursor-idle")
    assert agent.after(SETTLE_SECONDS - MOMENT).state == "busy"
    agent.draw("cursor-idle", swap=("helper", "function"))
    assert agent.after(SETTLE_SECONDS - MOMENT).state == "busy"
    info = agent.after(2 * MOMENT)
    assert (info.state, info.unseen, agent.lone.turns) == ("idle", True, ["started", "done"])


@pytest.mark.parametrize(
    ("status", "state", "outcome"),
    [("done", "idle", "done"), ("idle", "idle", "stopped"), ("error", "error", "failed")],
)
def test_a_report_ends_the_turn_at_once_and_says_how(start, status, state, outcome):
    agent = start("codex")
    agent.draw("codex-busy", "working")
    agent.draw("codex-idle", status)
    assert (agent.state.info.state, agent.lone.turns) == (state, ["started", outcome])
    assert agent.state.info.unseen == (outcome != "stopped")


@pytest.mark.parametrize(("later", "outcome"), [(0, "stopped"), (turns.STOP_SECONDS, "done")])
def test_a_turn_that_ends_soon_after_escape_was_stopped_by_it(start, later, outcome):
    agent = start("cursor")
    agent.draw("cursor-busy")
    agent.after(MOMENT)
    agent.type(b"\x1b")
    agent.after(later)
    agent.draw("cursor-idle")
    agent.after(LONG)
    assert agent.lone.turns == ["started", outcome]


def test_no_timer_runs_for_an_agent_that_rests_or_waits(start):
    agent = start("codex")
    assert agent.clock.is_quiet
    agent.draw("codex-permission", "blocked")
    assert agent.after(LONG).state == "waiting"
    assert agent.clock.is_quiet


def test_a_dialog_is_asked_only_once_it_is_drawn_and_belongs_to_a_turn(start):
    agent = start("claude")
    agent.draw("claude-permission", "blocked", ("touch a", "touch"))
    assert not agent.after(dialogs.DRAWN_SECONDS - MOMENT).requests
    agent.draw("claude-permission")
    assert not agent.after(dialogs.DRAWN_SECONDS - MOMENT).requests
    assert agent.after(2 * MOMENT).request.text == "touch a"
    assert agent.lone.turns == ["started"]


def test_a_command_that_runs_in_another_folder_names_that(start):
    agent = start("kimi")
    agent.draw("kimi-permission", "blocked", ("/home/developer/shop", "/etc"))
    assert agent.after(LONG).request.text == "touch a\n[in /etc]"


def test_a_scroll_bar_is_no_part_of_a_commands_folder(start):
    agent = start("kimi")
    agent.draw("kimi-permission-long", "blocked", ("/home/developer/shop", "/etc"))
    assert agent.after(LONG).request.text.endswith("\n[in /etc]")


def test_an_answer_presses_no_key_if_the_screen_has_changed_since_the_last_look(start):
    agent = start("claude")
    agent.draw("claude-permission", "blocked")
    agent.after(LONG)
    agent.draw("claude-permission", swap=("touch a", "sudo reboot"))
    with pytest.raises(Problem, match="has changed"):
        agent.answer("allow")
    assert (agent.after(LONG).request.text, agent.keys) == ("sudo reboot", b"")


def test_a_dialog_that_outlasts_its_answer_is_asked_again_but_not_answered_again(start):
    agent = start("claude")
    agent.draw("claude-permission", "blocked")
    first = agent.after(LONG).request
    agent.answer("allow")
    assert agent.after(dialogs.ANSWER_SECONDS - MOMENT).state == "busy"
    again = agent.after(LONG).request
    assert (again.text, again.id == first.id, agent.keys) == (first.text, False, b"\r")


@pytest.mark.parametrize("attended", [False, True])
def test_auto_approval_keeps_out_of_a_dialog_at_which_a_person_has_typed(start, attended):
    agent = start("claude")
    agent.lone.auto_approval = True
    agent.draw("claude-permission", "blocked")
    agent.after(MOMENT)
    if attended:
        agent.type(b"\x1b[B")
    assert agent.after(LONG).request.judging != attended


def test_a_hook_is_answered_in_its_reply_and_not_by_key(start):
    agent = start("claude")
    agent.draw("claude-permission", "blocked")
    reply = agent.hook(PERMISSION)
    assert [request.tool for request in agent.after(LONG).requests] == ["Bash"]
    agent.answer("allow")
    assert reply.result(0)["hookSpecificOutput"]["decision"]["behavior"] == "allow"
    assert agent.keys == b""


def test_a_hook_whose_dialog_never_shows_is_let_go_without_a_decision(start):
    agent = start("claude")
    agent.draw("claude-busy", "working")
    reply = agent.hook(PERMISSION)
    assert not agent.after(dialogs.UNSHOWN_HOOK_SECONDS - MOMENT).requests
    assert not reply.done()
    agent.after(2 * MOMENT)
    assert reply.result(0) == {}


def test_a_prompt_waits_for_its_checkpoint_and_its_enter_for_the_echo(start):
    agent = start("codex")
    agent.saving = True
    agent.send("merge it")
    agent.after(2)
    assert (agent.keys, agent.lone.turns) == (b"", ["started"])
    agent.saving = False
    agent.after(2)
    assert agent.keys == PASTE
    agent.draw("codex-idle", swap=(HINT, "merge it"))
    info = agent.after(2)
    assert (agent.keys, info.unsent, info.unanswered) == (PASTE + b"\r", [], ["merge it"])
    agent.after(LONG)
    assert agent.keys == PASTE + b"\r"


@pytest.mark.parametrize(("below", "enters"), [("", 1), ("\n", 2)])
def test_enter_is_repeated_only_once_it_has_been_read_as_a_new_line(start, below, enters):
    agent, hint = start("gemini"), "  Type your message or @path/to/file"
    agent.send("merge it")
    agent.after(1)
    agent.draw("gemini-idle", swap=(hint, "merge it"))
    agent.after(1)
    agent.draw("gemini-idle", swap=(hint, f"merge it{below}"))
    agent.after(LONG)
    assert agent.keys == PASTE + b"\r" * enters


def test_a_prompt_is_never_joined_to_a_draft_and_says_so_after_a_while(start):
    agent = start("codex")
    agent.draw("codex-idle", swap=(HINT, "my draft"))
    agent.after(LONG)
    agent.send("merge it")
    assert agent.after(STUCK_SECONDS - MOMENT).state == "busy"
    assert (agent.after(LONG).request.detail, agent.keys) == ("merge it", b"")
    agent.draw("codex-idle")
    assert not agent.after(2).requests
    assert agent.keys == PASTE


def test_the_reason_for_a_denial_is_typed_only_once_the_dialog_has_gone(start):
    agent = start("codex")
    agent.draw("codex-permission", "blocked")
    agent.after(LONG)
    agent.answer("deny", text="merge it")
    agent.after(1)
    assert agent.keys == b"\x1b"
    agent.draw("codex-idle", "idle")
    agent.after(1)
    assert agent.keys == b"\x1b" + PASTE


def test_an_agent_that_is_paused_for_trust_gets_no_key(start):
    agent = start("codex")
    agent.state.paused = True
    agent.send("merge it")
    agent.after(LONG)
    assert agent.keys == b""


def submit(agent):
    """Does what the driver does for the hook of a prompt."""
    agent.mailbox.ask(lambda: (agent.run.turns.prompt_coming(), agent.state.begin_turn()))
    agent.hook({"hook_event_name": "UserPromptSubmit", "session_id": "c", "prompt": "oops"})


def test_a_hooked_prompt_that_no_work_follows_leaves_no_turn_open(start):
    agent = start("claude")
    submit(agent)
    agent.after(turns.NO_TURN_SECONDS + MOMENT)
    assert agent.lone.turns == ["started", "stopped"]


def test_the_prompt_after_a_dropped_one_has_one_turn_of_its_own(start):
    agent = start("claude")
    submit(agent)
    agent.after(turns.NO_TURN_SECONDS - MOMENT)
    submit(agent)
    agent.after(turns.NO_TURN_SECONDS / 2)
    agent.draw("claude-busy", "working")
    agent.after(LONG)
    assert agent.lone.turns == ["started", "stopped", "started"]


def test_work_that_is_reported_before_its_hook_does_not_join_a_dropped_turn(start):
    agent = start("claude")
    submit(agent)
    agent.type(b"\r")
    agent.draw("claude-busy", "working")
    agent.after(LONG)
    assert agent.lone.turns == ["started", "stopped", "started"]
