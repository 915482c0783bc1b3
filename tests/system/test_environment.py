import os

import pytest

from autosteer.system.environment import Environments, set_privately, without_session_marks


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
