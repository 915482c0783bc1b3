"""A virtual screen with a window manager, for the real window. It is used by keyboard alone."""

import os
import subprocess
from contextlib import ExitStack, contextmanager

from tests.support.ui import build_ui
from tests.support.waiting import until


class Desktop:
    def __init__(self, stack, size):
        self._stack = stack
        screen = ["-screen", "0", f"{size[0]}x{size[1]}x24"]
        server = self.start(["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", *screen])
        self.env = {"DISPLAY": f":{server.stdout.readline().strip()}", "NO_AT_BRIDGE": "1"}
        # Else GTK would start a session bus of its own, and leave it running.
        self.env |= {"DBUS_SESSION_BUS_ADDRESS": "disabled:", "GSETTINGS_BACKEND": "memory"}
        self._tool_env = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", **self.env}
        self.start(["openbox", "--sm-disable"], env=self._tool_env)
        until(lambda: self.xdotool("get_num_desktops"))

    def start(self, command, **options):
        streams = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.DEVNULL,
        }
        process = subprocess.Popen(command, text=True, **streams | options)
        self._stack.enter_context(process)
        self._stack.callback(process.terminate)
        return process

    def xdotool(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.run(command, env=self._tool_env, capture_output=True, text=True).stdout

    def title(self):
        return self.xdotool("getactivewindow", "getwindowname").strip()

    def size(self):
        geometry = self.xdotool("getactivewindow", "getwindowgeometry").split()[-1]
        return tuple(map(int, geometry.split("x")))

    def press(self, *keys):
        self.xdotool("key", *keys)

    def type(self, text):
        self.xdotool("type", "--delay", "4", "--", text)

    def screenshot(self, file):
        subprocess.run(["import", "-window", "root", file], env=self._tool_env, check=True)


@contextmanager
def virtual_desktop(size=(1600, 1000)):
    with ExitStack() as stack:
        yield Desktop(stack, size)


class Window:
    """`autosteer ARGUMENTS` on that desktop. `server` is the App whose server it shows."""

    def __init__(self, desktop, app, *arguments, server=None):
        build_ui()
        self.desktop, self.server = desktop, server or app
        self._output = app.folder / "window.log"
        with self._output.open("w") as output:
            self.process = desktop.start(
                [*app.command, *arguments],
                cwd=app.repo,
                env=app.env | desktop.env,
                stdout=output,
                stderr=output,
            )
        # Only the page sets such a title, through the bridge.
        self.wait_for_title(" · AutoSteer")

    def output(self):
        return self._output.read_text()

    def wait_for_title(self, part):
        def shown():
            assert self.process.poll() is None, self.output()
            return part in self.desktop.title()

        until(shown, timeout=60)

    def drafts(self):
        return str(self.server.call("ui.load")["values"])

    def write(self, text):
        """Replaces the text of the prompt box that has, or is about to get, the focus."""
        until(lambda: self.desktop.type("qzq") or "qzq" in self.drafts())
        self.desktop.press("ctrl+a")
        self.desktop.type(text)
        until(lambda: "qzq" not in self.drafts())

    def start_task(self, prompt):
        """Returns its session."""
        known = {session["id"] for session in self.server.call("session.list")}
        self.desktop.press("ctrl+shift+n")
        self.write(prompt)
        self.desktop.press("Return")
        new = until(lambda: [s for s in self.server.call("session.list") if s["id"] not in known])
        return new[0]

    def run(self, action):
        """Through the palette."""
        self.desktop.press("ctrl+shift+k")
        self.desktop.type(action)
        self.desktop.press("Return")

    def close(self):
        self.desktop.press("alt+F4")
        assert self.process.wait(30) == 0
        assert "Traceback" not in self.output()
