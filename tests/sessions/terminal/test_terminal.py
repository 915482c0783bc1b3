"""A real PTY and screen model. A second screen model stands for each viewer's terminal."""

import hashlib
import sys
from concurrent.futures import Future
from contextlib import ExitStack

import pytest

from autosteer.events.scheduler import Scheduler
from autosteer.sessions.runs import Launch
from autosteer.sessions.terminal import pty as pty_module
from autosteer.sessions.terminal import terminal as terminal_module
from autosteer.sessions.terminal.screen import Screen
from autosteer.sessions.terminal.terminal import Terminal
from autosteer.sessions.terminal.viewer import ALL_HISTORY, WINDOW_BYTES, Snapshot
from autosteer.system.errors import Problem
from autosteer.system.processes import RunHandle, end_runs
from tests.support.waiting import until


class Display:
    def __init__(self, terminal, size=(80, 24), **options):
        self.terminal, self.viewer = terminal, terminal.attach(size, **options)
        self.received = b""
        self.step()

    def step(self, acknowledge=True):
        data = self.terminal.next_for(self.viewer)
        if isinstance(data, Snapshot):
            self.snapshot, self.screen, data = data, Screen(data.cols, data.rows), data.drawing
        self.screen.feed(data)
        self.received += data
        if acknowledge:
            self.terminal.acknowledge(self.viewer, len(data))

    def expect(self, text):
        while text not in self.screen.text():
            self.step()

    def type(self, keys):
        self.terminal.write(keys, self.viewer)


@pytest.fixture
def new_terminal(tmp_path):
    scheduler = Scheduler()
    return lambda: Terminal(tmp_path / "terminals" / "one.ansi", scheduler)


@pytest.fixture
def terminal(new_terminal):
    return new_terminal()


@pytest.fixture
def run(terminal, tmp_path):
    with ExitStack() as stack:

        def run(script, program="/bin/sh", cwd=tmp_path):
            env = {"PATH": "/usr/bin:/bin", "AUTOSTEER_RUN": str(tmp_path)}
            pty, exited = terminal.spawn(Launch([program, "-c", script], cwd, env)), Future()
            stack.callback(pty.close)
            stack.callback(end_runs, [RunHandle.of(str(tmp_path), pty.pid)], 0.1)
            terminal.relay(pty, exited.set_result)
            return exited

        yield run


def test_output_comes_before_the_exit_even_if_a_background_job_holds_the_terminal(terminal, run):
    assert run("trap '' HUP; sleep 600 & yes | head -2; exit 3").result() == 3
    assert terminal.text() == "y\ny"


def test_a_program_killed_by_a_signal_leaves_its_text_and_no_mode(terminal, run):
    display = Display(terminal)
    assert run(r"printf 'a\n\033[?1049h\033[?1000h\033[Hb'; kill -9 $$").result() == 137
    display.step()
    assert (display.screen.text(), display.snapshot.running) == ("a\nb", False)
    assert not display.screen.alternate and not display.screen.mode(1000)


def test_a_missing_folder_is_named(run, tmp_path):
    with pytest.raises(Problem, match="gone-away"):
        run("true", cwd=tmp_path / "gone-away")


def test_a_child_that_fails_before_its_exec_goes_no_further(run):
    assert run("no\0exec").result() == 126


def test_a_viewer_that_stalls_slows_nothing_and_skips_to_a_snapshot(terminal, run):
    run("read go; seq 400000; echo END; read stay")
    stalled = Display(terminal)
    stalled.type(b"\r")
    stalled.step(acknowledge=False)
    until(lambda: terminal.text().endswith("END"))
    stalled.expect("END")
    assert len(stalled.received) < 2 * WINDOW_BYTES
    assert stalled.snapshot.more_history
    terminal.resend(stalled.viewer, ALL_HISTORY)
    stalled.step()
    assert stalled.screen.text().endswith("\n".join(map(str, range(391_000, 400_001))) + "\nEND")
    assert not stalled.snapshot.more_history


def test_nothing_is_sent_past_the_window_until_it_is_acknowledged(terminal, run):
    run("read go; yes")
    display = Display(terminal)
    display.type(b"\r")
    before = len(display.received)
    while len(display.received) - before < WINDOW_BYTES:
        display.step(acknowledge=False)
    until(lambda: display.viewer.snapshot_rows is not None)
    assert not display.viewer.ready
    terminal.acknowledge(display.viewer, len(display.received))
    assert isinstance(terminal.next_for(display.viewer), Snapshot)


def test_the_viewer_that_last_typed_or_had_focus_sets_the_size(terminal, run):
    run("while read label; do echo $label $(stty size); done")
    first, second = Display(terminal, (100, 30)), Display(terminal, (60, 20))
    terminal.write(b"joined\r")
    second.expect("joined 30 100")
    second.type(b"typed\r")
    first.expect("typed 20 60")
    assert (first.screen.cols, first.screen.rows) == (60, 20)
    terminal.fit(first.viewer, (90, 25), claim=False)
    terminal.write(b"unfocused\r")
    first.expect("unfocused 20 60")
    terminal.fit(first.viewer, (90, 25), claim=True)
    terminal.write(b"focused\r")
    first.expect("focused 25 90")
    terminal.detach(first.viewer)
    terminal.write(b"left\r")
    second.expect("left 20 60")


def test_only_the_server_answers_and_claims_no_kitty_keyboard(terminal, run):
    script = r"""
import os
os.read(0, 1)
os.write(1, b"\x1b[?u\x1b]11;?\x07\x1b[?2048$p\x1b[6n\x1b[c")
answers = b""
while not answers.endswith(b"22c"): answers += os.read(0, 99)
print(answers.replace(b"\x1b", b"~").replace(b"\x07", b"").decode(), "END"); os.read(0, 1)
"""
    run("import tty; tty.setraw(0); print(end='go\\r', flush=True)" + script, sys.executable)
    display = Display(terminal)
    terminal.set_colors(b"\0\0\0", b"\xff\xff\xff")
    display.expect("go")
    display.type(b" ")
    display.expect("END")
    assert terminal.text() == "~]11;rgb:ffff/ffff/ffff~[?2048;0$y~[1;1R~[?62;22c END"
    assert b"\x1b[6n" not in display.received


def test_a_large_paste_arrives_whole_and_in_order(terminal, run):
    paste = "".join(f"{n} 한글\n" for n in range(200_000)).encode()
    run(f"stty raw -echo; echo ready; head -c {len(paste)} | shasum; read stay")
    display = Display(terminal)
    display.expect("ready")
    for at in range(0, len(paste), 65536):
        display.type(paste[at : at + 65536])
    display.expect(hashlib.sha1(paste).hexdigest())


def test_ctrl_c_overtakes_a_paste_that_nothing_reads(terminal, run, monkeypatch):
    monkeypatch.setattr(pty_module, "UNREAD_INPUT_LIMIT", 2_000_000)
    exited = run("stty -echo; echo ready; exec sleep 600")
    Display(terminal).expect("ready")
    terminal.write(b"line\n" * 300_000)
    with pytest.raises(Problem, match="not reading"):
        terminal.write(b"line\n" * 300_000)
    terminal.write(b"\x03")
    assert exited.result() == 130


def test_submitted_text_is_one_paste_that_it_cannot_end_itself(terminal, run):
    run(r"stty raw -echo; printf '\033[?2004hready '; exec cat -v")
    display = Display(terminal)
    display.expect("ready")
    terminal.paste("one\r\ntwo\x1b[201~\x03", then=b"\r")
    display.expect("~^M")
    assert terminal.text() == "ready ^[[200~one^Mtwo[201~^[[201~^M"


def test_a_quiet_terminal_is_saved_and_shown_again(terminal, new_terminal, run, monkeypatch):
    monkeypatch.setattr(terminal_module, "QUIET_SECONDS", 0.01)
    run(r"seq 500; printf '\033[31mred'; read stay")
    until(lambda: terminal.text().endswith("red") and new_terminal().text() == terminal.text())
    restored = Display(new_terminal(), (40, 10))
    assert restored.screen.text().endswith("499\n500\nred")
    assert b"\x1b[38;5;1mred" in restored.received


def test_a_history_that_cannot_be_saved_stays_on_screen(terminal, run, tmp_path):
    (tmp_path / "terminals" / "one.partial").mkdir(parents=True)
    assert run("echo kept").result() == 0
    assert terminal.text() == "kept"


def test_a_viewer_with_its_own_scrollback_gets_the_history_once(terminal, run):
    run("seq 100; read stay")
    until(lambda: terminal.text().endswith("100"))
    display = Display(terminal, keeps_history=True)
    assert display.screen.text().startswith("1\n2\n")
    terminal.fit(display.viewer, (70, 24), claim=True)
    display.step()
    assert display.screen.history_rows == 0


def test_closing_sends_viewers_away(terminal):
    display = Display(terminal)
    terminal.close()
    assert terminal.next_for(display.viewer) is None
