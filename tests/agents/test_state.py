import base64
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autosteer.agents.arguments import Wishes, prompt_arguments, shows_its_box, with_wishes
from autosteer.agents.input_box import find_input_box, pastes_for
from autosteer.agents.reports import ReportScanner, Status, StatusQuery, Title
from autosteer.agents.screens import read_screen
from autosteer.agents.table import AGENTS
from autosteer.agents.tracker import Tracker
from tests.support.agents import SCREENS

NAME = re.compile(rf"({'|'.join(AGENTS)})-([a-z]+).*")


def screen(name):
    return (SCREENS / f"{name}.txt").read_text()


def seen(name, change=lambda text: text):
    return read_screen(AGENTS[NAME.fullmatch(name)[1]].rules, change(screen(name)))


@pytest.mark.parametrize("name", sorted(file.stem for file in SCREENS.glob("*.txt")))
def test_each_screen_reads_as_its_name_says(name):
    reading = seen(name)
    assert (reading.dialog.kind if reading.dialog else reading.state) == NAME.fullmatch(name)[2]


def test_every_agent_has_a_screen_for_each_state():
    for agent in AGENTS:
        states = {seen(file.stem).state for file in SCREENS.glob(f"{agent}-*.txt")}
        assert states - {"restarting"} == {"idle", "busy", "waiting"}, agent


def test_a_dialog_gives_the_real_question_and_the_keys_that_answer_it():
    claude = seen("claude-permission").dialog
    assert (claude.text, claude.keys) == (
        "touch a",
        {"allow": b"\r", "deny": b"\x1b", "always": b"2"},
    )
    for name in ("codex-permission", "gemini-permission"):
        assert seen(name).dialog.text.split() == ["touch", "x", "&&", "echo", *["long"] * 30]
    assert "start with `touch x`" in seen("codex-permission").dialog.always
    assert seen("cursor-permission").dialog.keys == {"allow": b"y", "deny": b"n"}
    assert seen("claude-dialog-question").dialog.text == "Which?"

    moved = seen("claude-permission", lambda t: t.replace("❯ 1.", "  1.").replace("  4.", "❯ 4."))
    assert (moved.dialog, moved.dialog.keys["allow"]) == (claude, b"1")
    scrolled = seen("claude-permission", lambda text: text[text.index(" touch a\n╌") :])
    assert (scrolled.dialog.partial, claude.partial) == (True, False)
    assert seen("codex-permission-long").dialog.partial
    assert seen("gemini-permission-long").dialog.partial
    assert "Writing to a.txt" in seen("gemini-permission-write").dialog.text
    quoting = seen("claude-permission", lambda t: t.replace(" touch a\n╌", " rm x\n ─────\n ls\n╌"))
    assert "rm x" in quoting.dialog.text
    talkative = seen("codex-permission", lambda text: "──────\n$ old\n• Is this the plan?\n" + text)
    assert talkative.dialog == seen("codex-permission").dialog
    team = seen("claude-idle-team")
    assert (team.team, team.background, seen("claude-idle-background").background) == (3, 2, 1)


def allowable(dialog):
    return bool(dialog and dialog.keys.keys() & {"allow", "always"})


@pytest.mark.parametrize("name", sorted(file.stem for file in SCREENS.glob("*-permission*.txt")))
def test_a_dialog_whose_top_is_off_the_screen_is_read_the_same_or_cannot_be_allowed(name):
    whole, rows = seen(name).dialog, screen(name).splitlines()
    for top in range(len(rows)):
        cut = seen(name, lambda _, top=top: "\n".join(rows[top:])).dialog
        assert not allowable(cut) or cut == whole


def test_a_dialog_that_hides_a_part_cannot_be_allowed():
    for name, shown, hidden in [
        ("claude-permission", " tab to amend", " ↓ 4 more lines\n tab to amend"),
        ("codex-permission", "  $ touch", "  touch"),
        ("codex-permission-edit", "(+1 -1)", "(+2 -1)"),
        ("codex-permission-edit", "shop/README.md", "shop/other.md"),
        ("codex-permission-edit", "  Destination:", "  Destination: /etc/hosts\n  Destination:"),
        ("gemini-permission-write", "to a.txt", "to src/.../a.txt"),
        ("gemini-permission-write", "1 line 0", "... 3 hidden (Ctrl+O) ..."),
    ]:
        dialog = seen(name, lambda text, a=shown, b=hidden: text.replace(a, b)).dialog
        assert allowable(seen(name).dialog)
        assert (dialog.partial, dialog.keys.keys()) == (True, {"deny"}), hidden
    assert seen("gemini-permission-redirect").dialog.text == "rm /outside/x 2>/dev/null"
    assert "+# Store" in seen("codex-permission-edit").dialog.detail


PANELS = ["opencode", "github-copilot", "qwen", "cline", "kimi"]


@pytest.mark.parametrize("agent", PANELS)
def test_a_panel_shows_its_whole_command_or_change_or_can_only_be_denied(agent):
    short = seen(f"{agent}-permission").dialog
    assert (short.text, allowable(short)) == ("touch a", True)
    edit = seen(f"{agent}-permission-edit").dialog
    if agent == "cline":  # It never shows a change.
        assert (edit.partial, edit.keys) == (True, {"deny": b"n"})
        assert seen("cline-permission-two").dialog.text == "sleep 4\ntouch b"
    else:
        assert allowable(edit)
        assert re.search(r"(?s)\.(?:md|txt)\b.*1 - .*(?:Shop|old).*1 \+ .*(?:Store|new)", edit.text)
        wrapped = seen(f"{agent}-permission-wrapped").dialog
        command = f"touch x && echo {'long ' * 50} END touch y touch z"
        assert (wrapped.text.split(), allowable(wrapped)) == (command.split(), True)
    for file in SCREENS.glob(f"{agent}-permission*-long.txt"):
        cut = seen(file.stem).dialog
        assert (cut.partial, cut.keys.keys()) == (True, {"deny"}), file.stem


def test_a_panel_that_leaves_something_out_without_saying_so_cannot_be_allowed():
    for name, shown, hidden in [
        ("opencode-permission", "  ┃  $ touch a\n", "  ┃  $ touch a\n" + "  ┃\n" * 6),
        ("opencode-permission", "# Shell command", "⚙ Call tool mail_send"),
        ("opencode-permission-edit", "→ Edit README.md", "→ Edit README.md, b.py"),
        ("cline-permission", "   $ touch a\n", "   $ touch a\n touch b\n"),
        ("github-copilot-permission-edit", "+1 -1", "+2 -1"),
        ("kimi-permission", "Run this command?", "Approve mail_send?"),
        ("qwen-permission-edit", "? Edit README.md", "? Edit src/.../README.md"),
    ]:
        dialog = seen(name, lambda text, a=shown, b=hidden: text.replace(a, b)).dialog
        assert allowable(seen(name).dialog)
        assert (dialog.partial, dialog.keys.keys()) == (True, {"deny"}), hidden


def test_the_key_that_allows_does_not_depend_on_where_the_cursor_was_left():
    assert seen("github-copilot-permission-path").dialog.keys["allow"] == b"1"
    beside = seen("opencode-permission-sidebar").dialog
    assert (beside.text, beside.keys["allow"]) == ("touch clicked2", b"\x1b[<35;8;38M\r")
    on_exit = seen("kimi-trust", lambda t: t.replace("❯ T", "  T").replace("  Exit", "❯ Exit"))
    assert (on_exit.dialog, on_exit.dialog.keys["allow"]) == (seen("kimi-trust").dialog, b"\x1b[A")


@pytest.mark.parametrize("agent", ["opencode", "github-copilot", "qwen"])
def test_a_reply_that_quotes_its_hints_changes_no_state(agent):
    quoted = "     esc interrupt (esc to cancel)\n  ┃  △ Permission required\n\n"
    rows = screen(f"{agent}-idle").splitlines(keepends=True)
    at = find_input_box(AGENTS[agent].box, "".join(rows)).row - 2
    assert (
        seen(f"{agent}-idle", lambda _: "".join([*rows[:at], quoted, *rows[at:]])).state == "idle"
    )


def test_a_box_with_a_bar_is_read_without_what_is_beside_it():
    def read(name, *change):
        shown = screen(name).replace(*change) if change else screen(name)
        return find_input_box(AGENTS[NAME.fullmatch(name)[1]].box, shown)

    assert read("opencode-idle").text == read("github-copilot-idle-shaded").text == ""
    beside = read("opencode-idle-sidebar")
    assert (beside.text, beside.caption) == ("", "Build · mock mock")
    assert read("opencode-idle", "Ask anything…", "half typed").text.startswith("half typed")
    assert read("github-copilot-idle-shaded", "\n┃\n", "\n┃ one\n┃ two\n").text == "one\ntwo"
    for shell in (
        read("opencode-idle", "Build · mock mock", "Shell"),
        read("github-copilot-idle-shell"),
    ):
        assert (shell.text[0], shell.runs_it) == ("!", True)
    assert read("opencode-permission") is None


def test_trust_is_not_answered_while_a_turn_runs_behind_it():
    for title in ("✦  Working…", "✋  Action Required"):
        gemini = Tracker(AGENTS["gemini"])
        gemini.note(Title(title))
        assert gemini.read(screen("gemini-trust"), untouched=True).dialog.keys == {}


@pytest.mark.parametrize("agent", [a.id for a in AGENTS.values() if a.box and not a.box.barred])
def test_an_input_box_is_empty_only_without_a_draft_and_outside_shell_mode(agent):
    rules, rows = AGENTS[agent].box, screen(f"{agent}-idle").splitlines()
    empty = find_input_box(rules, "\n".join(rows))
    assert empty.text == ""
    lead = re.match(r"[ │]*", rows[empty.row])[0]

    def read(*typed):
        return find_input_box(
            rules, "\n".join([*rows[: empty.row], *typed, *rows[empty.row + 1 :]])
        )

    assert read(f"{lead}{rules.mark[0]} half typed").text == "half typed"
    assert read(f"{lead}{rules.mark[0]}", f"{lead}  second row").text == "second row"
    assert (read(f"{lead}!").text, read(f"{lead}!").runs_it) == ("!", True)


def test_a_hint_that_wraps_is_no_draft():
    narrow = screen("gemini-idle").replace("message or @path", "message or\n    @path")
    assert find_input_box(AGENTS["gemini"].box, narrow).text == ""


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.sampled_from(["!", "\n", "\r\n", "\r", " ", "é", "x" * 599, "y" * 900])))
def test_the_pieces_of_a_paste_make_it_up_and_no_later_one_starts_a_command(parts):
    pieces = pastes_for(AGENTS["claude"].box, "".join(parts))
    assert "".join(pieces) == "".join(parts)
    assert not any(piece.startswith("!") for piece in pieces[1:])


def test_only_an_interactive_launch_has_its_prompt_typed():
    typed = ["claude --continue", "codex resume --last", "gemini -m pro", "kimi", "cline --plan"]
    given = ["claude -p", "claude mcp", "codex --oss exec", "gemini -p x", "cline -y", "cursor"]
    typed += ["opencode --auto", "qwen -y", "github-copilot --yolo"]
    given += ["opencode run", "opencode --mini", "qwen -p", "github-copilot -p"]
    for line in typed + given:
        agent, *args = line.split()
        assert shows_its_box(AGENTS[agent], args) == (line in typed), line
    cline, asking = AGENTS["cline"], ["--auto-approve", "false"]
    assert with_wishes(cline, [], Wishes()) == ["-i", *asking]
    assert with_wishes(cline, ["--json"], Wishes()) == ["--json", *asking]
    assert with_wishes(cline, ["--yolo"], Wishes()) == ["--yolo"]


def test_what_an_agent_reports_wins_over_its_screen():
    tracker = Tracker(AGENTS["claude"])

    def phase(*reports):
        for report in reports:
            tracker.note(report)
        return tracker.read(screen("claude-busy"), untouched=False).phase

    assert phase() == "busy"
    assert phase(Title("✳ Claude Code")) == "idle"
    tracker.file_status = "waiting"
    assert phase() == "waiting"
    assert phase(Status("done"), Status("working", id="task")) == "done"
    assert phase(Status("blocked", id="task/step")) == "waiting"
    assert phase(Status("clear", id="task")) == "done"

    gemini = Tracker(AGENTS["gemini"])
    gemini.note(Title("◇  Ready (shop)"))
    assert gemini.read(screen("gemini-trust"), untouched=True).dialog.kind == "trust"


@settings(derandomize=True, max_examples=60)
@given(st.text(max_size=40), st.binary(max_size=30), st.integers(1, 12))
def test_reports_are_found_however_the_output_is_split(message, noise, size):
    encoded = base64.b64encode(message.encode())
    output = noise + b"\x1b]7501;?\x07\x1b]7501;state=blocked:msg=%s\x1b\\\x1b]0;t\x07" % encoded
    scan = ReportScanner()
    found = [r for at in range(0, len(output), size) for r in scan(output[at : at + size])]
    assert found[-3:] == [StatusQuery(), Status("blocked", "", message), Title("t")]


def test_arguments():
    first = {id: prompt_arguments(agent, "go on", native=True) for id, agent in AGENTS.items()}
    assert first == {
        **dict.fromkeys(["claude", "codex"], ["--", "go on"]),  # noqa: RUF024
        **dict.fromkeys(["gemini", "github-copilot", "qwen"], ["-i", "go on"]),  # noqa: RUF024
        **dict.fromkeys(["cursor", "cline", "mcode"], ["go on"]),  # noqa: RUF024
        "opencode": ["--prompt", "go on"],
        "kimi": ["-p", "go on"],
    }
    assert prompt_arguments(AGENTS["cursor"], "--force", native=True) == [" --force"]
    own = ["--teammate-mode=tmux", "--continue", "--dangerously-skip-permissions", "-r", "old"]
    assert with_wishes(AGENTS["claude"], own, Wishes("default", "opus", "ID", resume=True)) == [
        *("--teammate-mode=tmux", "--dangerously-skip-permissions"),
        *("--model=opus", "--resume", "ID"),
    ]
    resumed = with_wishes(AGENTS["codex"], ["resume", "--last"], Wishes(None, None, "ID", True))
    assert resumed == ["resume", "ID"]
    for id, own, wanted in [
        ("opencode", "-c", "--agent plan --model=m --session ID"),
        ("qwen", "-y -r old", "-y --model=m --resume ID"),
        ("github-copilot", "--continue", "--mode plan --model=m --resume=ID"),
    ]:
        given = with_wishes(AGENTS[id], own.split(), Wishes("plan", "m", "ID", resume=True))
        assert given == wanted.split()


def test_a_ruled_box_is_read_to_its_closing_rule():
    rule = "─" * 40
    shown = f"{rule}\n❯ one\n\n  ───\n    two\n{rule}\n  ? for shortcuts"
    assert find_input_box(AGENTS["claude"].box, shown).text == "one\n\n───\n  two"


def test_opencode_is_read_in_a_transparent_theme_which_draws_no_edge_under_its_box():
    def edgeless(text):
        return re.sub("╹▀+", lambda edge: " " * len(edge[0]), text)

    rules = AGENTS["opencode"].box
    for name in (file.stem for file in SCREENS.glob("opencode-*.txt")):
        assert seen(name, edgeless).state == seen(name).state, name
        boxes = [find_input_box(rules, text) for text in (screen(name), edgeless(screen(name)))]
        assert boxes[0] == boxes[1], name


def test_output_in_clines_conversation_changes_no_state():
    def finished(output):
        return lambda text: text.replace(" ⠧ run_commands(", f"{output}\n * run_commands(")

    for output in ("   ⠙ Installing", "   [y] Approve", "   Cline needs permission"):
        assert seen("cline-busy-command", finished(output)).state == "idle", output
