import os

import pytest

from autosteer.system.environment import Environments, set_privately, without_session_marks
from autosteer.system.errors import Problem


@pytest.fixture
def start(tmp_path):
    def start(rc="", profile="", timeout=20, **server_env):
        (tmp_path / ".bashrc").write_text(rc)
        (tmp_path / ".profile").write_text(profile)
        return Environments({"HOME": str(tmp_path), "SHELL": "/bin/bash", **server_env}, timeout)

    return start


def test_a_folder_added_by_a_noisy_rc_file_is_on_the_path(start):
    rc = "echo PATH=/banner; export PATH=/opt/agent/bin:$PATH NOTE=$'two\\nlines=2'; printf bye"
    env = start(rc).for_child({"PATH": "/usr/bin:/bin"})
    assert env["PATH"].startswith("/opt/agent/bin:")
    assert "/banner" not in env["PATH"]
    assert env["NOTE"] == "two\nlines=2"


def test_path_is_the_clients_own_entries_then_the_shells_order(start):
    env = start("export PATH=/b:/a:/b").for_child({"PATH": "/a:/venv/bin::/b"})
    assert env["PATH"] == "/venv/bin:/b:/a"


def test_a_hung_rc_file_costs_only_its_own_additions(start):
    environments = start("export LATE=1; sleep 600", "export EARLY=1", timeout=2)
    env = environments.for_child({"PATH": "/mine"})
    assert env["EARLY"] == "1"
    assert "LATE" not in env
    assert env["PATH"].startswith("/mine:")


def test_a_missing_shell_leaves_the_clients_environment(start):
    env = {"PATH": "/mine", "KEY": "1"}
    assert start(SHELL="/no/such/shell").for_child(env) == env


def test_one_clients_keys_never_reach_anothers_children(start):
    environments = start("export COPY=$API_KEY", API_KEY="first")
    assert environments.for_child({"API_KEY": "second"})["API_KEY"] == "second"
    assert {"first", "second"}.isdisjoint(environments.for_child({}).values())


def test_the_clients_value_wins_over_the_shells(start):
    assert start("export MODEL=shell").for_child({"MODEL": "client"})["MODEL"] == "client"


def test_a_parent_agents_marks_go_and_the_users_settings_stay(start):
    marks = dict.fromkeys(
        [
            "CLAUDECODE",
            "CLAUDE_CODE_CHILD_SESSION",
            "CLAUDE_CODE_SESSION_ID",
            "CLAUDE_CODE_ENTRYPOINT",
            "AUTOSTEER_RUN",
            "GIT_EDITOR",
        ],
        "true",
    )
    settings = {"CLAUDE_CONFIG_DIR": "/c", "CLAUDE_CODE_USE_BEDROCK": "1", "AUTOSTEER_HOME": "/h"}
    assert without_session_marks(marks | settings) == settings
    env = start().for_child(marks | settings)
    assert settings.items() <= env.items()
    assert marks.keys().isdisjoint(env)


def test_the_bundles_values_go_and_the_users_come_back(start):
    env = start().for_child(
        {
            "_PYI_APPLICATION_HOME_DIR": "/app",
            "_PYI_PARENT_PROCESS_LEVEL": "1",
            "LD_LIBRARY_PATH": "/app:/mine",
            "LD_LIBRARY_PATH_ORIG": "/mine",
            "PYTHONHOME": "/app",
            "XDG_DATA_DIRS": "/app/share:/apple",
        }
    )
    assert (env["LD_LIBRARY_PATH"], env["XDG_DATA_DIRS"]) == ("/mine", "/apple")
    assert not [name for name in env if name.startswith("_PYI") or name.endswith("_ORIG")]
    assert "PYTHONHOME" not in env


def test_a_private_variable_stays_in_this_process(monkeypatch):
    monkeypatch.setattr(os, "environ", {"THEIRS": "user"})
    set_privately("OURS", "1")
    set_privately("THEIRS", "1")
    assert os.environ["OURS"] == "1"
    assert without_session_marks(os.environ) == {"THEIRS": "user"}


@pytest.mark.parametrize(
    ("shell", "client", "joined"),
    [
        ("/nvm:/bin", "/nvm:/bin:/mnt/c/npm:/mnt/c/Windows", "/nvm:/bin:/mnt/c/npm:/mnt/c/Windows"),
        ("/nvm:/bin:/snap", "/nvm:/bin:/mnt/c/npm:/snap", "/nvm:/bin:/mnt/c/npm:/snap"),
        ("/nvm:/bin:/late", "/bin:/mnt/c/npm", "/nvm:/bin:/late:/mnt/c/npm"),
        ("/nvm:/bin", "/venv:/nvm:/opt:/bin:/games", "/venv:/nvm:/opt:/bin:/games"),
        ("/nvm:/bin", "/venv:/bin", "/venv:/nvm:/bin"),
    ],
)
def test_a_folder_that_only_the_client_has_keeps_its_place(start, shell, client, joined):
    assert start(f"export PATH={shell}").for_child({"PATH": client})["PATH"] == joined


LAUNCHD = "/private/tmp/com.apple.launchd.x1Yz/Listeners"


@pytest.mark.parametrize(
    ("inherited", "used"),
    [
        (LAUNCHD, "/vault.sock"),
        ("/run/user/1000/keyring/ssh", "/vault.sock"),
        ("/tmp/ssh-forwarded/agent.7", "/tmp/ssh-forwarded/agent.7"),
    ],
)
def test_the_shells_ssh_agent_replaces_only_the_desktops(start, inherited, used):
    env = {"SSH_AUTH_SOCK": inherited}
    assert start("export SSH_AUTH_SOCK=/vault.sock", **env).for_child(env)["SSH_AUTH_SOCK"] == used


def test_an_rc_file_that_only_fills_in_an_ssh_agent_sees_the_desktops(start):
    env = {"SSH_AUTH_SOCK": LAUNCHD}
    environments = start("export SSH_AUTH_SOCK=${SSH_AUTH_SOCK:-/empty.sock}", **env)
    assert environments.for_child(env)["SSH_AUTH_SOCK"] == LAUNCHD


@pytest.mark.parametrize(
    "launcher",
    [
        {"XPC_SERVICE_NAME": "application.app.autosteer.AutoSteer.1.2"},
        {"GIO_LAUNCHED_DESKTOP_FILE": "/usr/share/applications/autosteer.desktop"},
    ],
)
def test_the_shell_overrides_a_launcher_but_not_a_terminal(start, launcher):
    environments, env = start("export EDITOR=shell"), launcher | {"EDITOR": "inherited"}
    assert environments.for_child(env)["EDITOR"] == "shell"
    assert environments.for_child(env | {"TERM": "xterm"})["EDITOR"] == "inherited"


@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({"rc": "sleep 600", "timeout": 2}, "~/.bashrc within 2 s"),
        ({"profile": "sleep 600", "timeout": 0.5}, "~/.profile within 0.5 s"),
        ({"rc": "exec true"}, "~/.bashrc,"),
    ],
)
def test_a_missing_command_is_blamed_on_the_start_up_file_that_did_not_finish(start, files, named):
    environments = start(**files)
    assert named in str(environments.explain(Problem("No gh.", "Install it.", "no_command")))
    assert str(environments.explain(Problem("No branch."))) == "No branch."


def test_start_up_files_that_finish_are_not_blamed(start):
    missing = Problem("No gh.", "Install it.", "no_command")
    assert start("false").explain(missing) is missing
