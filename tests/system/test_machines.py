"""The whole program, on what is usual under macOS and WSL."""

import subprocess
import sys

import psutil

from autosteer.git.moving import is_moving_to
from tests.support.app import ROOT
from tests.support.stand_ins import script


def test_the_windows_shims_that_wsl_appends_do_not_hide_linux_programs(app):
    windows = app.folder / "mnt/c/Users/me/AppData/Roaming/npm"
    script(windows / "claude", "echo 'exec: node: not found' >&2; exit 127")
    (app.user_home / ".bashrc").write_text(f"PATH={app.bin}:$PATH")
    app.env["PATH"] += f":{windows}"
    assert app.wait(app.chat("Hello."))["state"] == "idle"


def test_an_agent_that_is_not_found_names_the_rc_file_that_hangs(app):
    chat = app.chat("Hello.")
    app.wait(chat)
    app.stop()
    (app.user_home / ".bashrc").write_text(f"PATH={app.bin}:$PATH; sleep 600")
    app.env["PATH"] = "/usr/bin:/bin"
    app.home.settings.write_text('{"settings": {"claudePath": "my-claude"}}')
    (app.bin / "claude").rename(app.bin / "my-claude")
    cause = "did not get through ~/.bashrc within 5 s"
    assert cause in app.cli("run", "Hello.", code=1).stderr
    assert cause in app.say(chat, "Again.")["error"]["hint"]
    assert cause in app.cli("doctor", code=1).stdout


def test_a_terminal_on_macos_gets_a_locale_that_exists_there():
    code = """
import sys
real, sys.platform = sys.platform, "darwin"
import autosteer.system.environment
sys.platform = real
from autosteer.sessions.terminal.driver import in_terminal
print(in_terminal({})["LANG"], in_terminal({"LANG": "ko_KR.UTF-8"})["LANG"])
"""
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True)
    assert printed.split() == ["en_US.UTF-8", "ko_KR.UTF-8"]


def test_the_search_for_a_running_git_skips_a_process_that_is_exiting(monkeypatch):
    def fail(process):
        raise SystemError("proc_cmdline returned a result with an exception set")

    monkeypatch.setattr(psutil.Process, "name", fail)
    assert not is_moving_to("0" * 40)
