import os
import select
import termios

from ptyprocess import PtyProcess

from tests.support.agents import prepare_claude, show
from tests.support.waiting import until


class Attached:
    def __init__(self, app, id):
        command = [*app.command, "session", "attach", id]
        self.process = PtyProcess.spawn(command, env=app.env, dimensions=(30, 100))
        self.seen = b""

    def expect(self, text):
        while text.encode() not in self.seen:
            assert select.select([self.process.fd], [], [], 30)[0], self.seen
            self.seen += os.read(self.process.fd, 1 << 16)


def test_attach_types_resizes_detaches_and_ends_with_the_shell(app):
    # On a resize, bash redraws a prompt that had wrapped over the line above it.
    (app.user_home / ".bash_profile").write_text("PS1='$ '")
    id = app.chat(shell=True)
    app.call("session.send", id=id, text="echo before-$((1 + 1))")
    until(lambda: "before-2" in app.call("session.read", id=id))
    assert "needs a terminal" in app.cli("session", "attach", id, code=1).stderr

    terminal = Attached(app, id[:6])
    terminal.expect("before-2")
    terminal.process.write(
        b"stty size; seq 200000; echo 'do''ne'\r"
    )  # More than one window of acks.
    terminal.expect("30 100")
    terminal.expect("done")
    # Before its prompt, readline reads the size and writes it back, which would undo a resize.
    until(lambda: app.call("session.read", id=id).rstrip().endswith("done\n$"))
    terminal.process.setwinsize(20, 70)
    terminal.process.write(b"until stty size | grep '20 7.'; do :; done\r")
    terminal.expect("20 70")
    terminal.process.write(b"\x1b[200~#\x05\x1b[201~\x15echo still-$((1 + 2))\r")
    terminal.expect("still-3")
    terminal.process.write(b"\x05")
    terminal.expect("Detached")
    assert termios.tcgetattr(terminal.process.fd)[3] & termios.ICANON
    assert terminal.process.wait() == 0
    assert app.call("session.show", id=id)["pid"]

    terminal = Attached(app, id)
    terminal.expect("still-3")
    terminal.process.write(b"exit\r")
    terminal.expect("has ended")
    assert terminal.process.wait() == 0


def test_attach_wakes_a_hibernating_agent_which_gets_the_first_keys(app):
    prepare_claude(app)
    app.call("config.set", key="settings.hibernateAfter", value=0.1)
    id = app.chat("the walrus", agent="claude")
    until(lambda: show(app, id)["asleep"])

    terminal = Attached(app, id)
    terminal.expect("\x1b[H\x1b[J")
    terminal.process.write(b"the oysters")
    terminal.expect("oysters")
    terminal.process.write(b"\x05")
    terminal.expect("Detached")
    assert show(app, id)["pid"] and "❯\xa0the oysters" in app.call("session.read", id=id)
