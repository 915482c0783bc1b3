import json

import pytest

from autosteer.config.keys import look_up
from autosteer.config.schema import ProjectOptions
from autosteer.config.settings import SettingsChanged
from autosteer.system.errors import Problem
from tests.support.repos import write

CCMANAGER = ".config/ccmanager/config.json"


def save(folder, name, document):
    write(folder, {name: json.dumps(document)})


def test_later_layers_win_key_by_key(bench):
    project, repo = bench.add()
    key = "worktree.sortByLastSession"

    def in_force():
        return look_up(bench.projects.layers(project), key)

    assert in_force() == (False, "default")
    save(bench.folder, CCMANAGER, {"worktree": {"sortByLastSession": True, "autoDirectory": True}})
    assert in_force() == (True, str(bench.folder / CCMANAGER))
    bench.settings.set(key, False)
    assert in_force() == (False, str(bench.home.settings))
    save(repo, ".ccmanager.json", {"worktree": {"sortByLastSession": True}})
    assert in_force() == (True, str(repo / ".ccmanager.json"))
    bench.settings.set(key, False, repo)
    assert in_force()[0] is False
    assert bench.projects.settings(project).worktree.auto_directory
    bench.settings.set(key, None, repo)
    assert in_force()[0] is True


@pytest.mark.parametrize(
    ("key", "value"),
    [("tasks.dailyBudget", 5), ("terminal.fontSize", 20), ("settings.editor", "vi")],
)
def test_what_holds_for_all_projects_does_not_seem_to_hold_for_one(bench, key, value):
    project, repo = bench.add()
    section, name = key.split(".")
    save(repo, ".ccmanager.json", {section: {name: value}})
    save(bench.home.root, "settings.json", {"projects": {str(repo): {section: {name: value}}}})
    assert look_up(bench.projects.layers(project), key)[1] == "default"
    with pytest.raises(Problem, match="all projects"):
        bench.settings.set(key, value, repo)


def test_the_electron_apps_saved_defaults_do_not_stop_chats_asking(bench):
    saved = {
        "defaultPermissionMode": "acceptEdits",
        "defaultModel": "claude-sonnet-4-5-20250929",
        "confirmSessionTabDeletion": False,
    }
    save(bench.home.root, "config.json", {"settings": saved, "autoApproval": {"enabled": True}})
    config = bench.settings.current()
    assert (config.settings.default_permission_mode, config.settings.default_model) == (
        "default",
        None,
    )
    assert config.settings.confirm_session_tab_deletion is False
    assert not config.auto_approval.enabled


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_from_a_windows_editor_reads_like_any_other(bench, encoding):
    text = '{\r\n  "settings": {"defaultModel": "모델"}\r\n}\r\n'
    bench.home.settings.write_bytes(text.encode(encoding))
    assert bench.settings.current().settings.default_model == "모델"
    assert bench.settings.problems() == []


def test_a_wrong_type_is_named_and_costs_only_that_value(bench):
    document = {"autoApproval": {"enabled": "yes", "timeout": 30}, "worktree": [], "later": 1}
    save(bench.home.root, "settings.json", document)
    approval = bench.settings.current().auto_approval
    assert (approval.enabled, approval.timeout) == (False, 30)
    section, value = bench.settings.problems()
    assert "worktree: it must be an object" in section
    assert "settings.json" in value and "autoApproval.enabled" in value


def test_a_broken_file_is_reported_kept_and_does_not_undo_its_values(bench):
    save(bench.folder, CCMANAGER, {"autoApproval": {"enabled": True}})
    bench.settings.set("autoApproval.enabled", False)
    broken = '{\n  "settings": {\n    "theme": dark\n'
    bench.home.settings.write_text(broken)
    assert not bench.settings.current().auto_approval.enabled
    assert f"{bench.home.settings}: line 3" in bench.settings.problems()[0]
    with pytest.raises(Problem, match="line 3"):
        bench.settings.set("settings.theme", "dark")
    assert bench.home.settings.read_text() == broken


def test_saving_keeps_unknown_keys_and_a_link(bench):
    save(bench.folder, "dotfiles/autosteer.json", {"mine": 1, "settings": {"future": [2]}})
    bench.home.settings.symlink_to(bench.folder / "dotfiles/autosteer.json")
    bench.settings.set("settings.theme", "dark")
    bench.settings.set("statusHooks.idle.command", "say done")
    bench.settings.set("statusHooks.idle.enabled", True)
    assert bench.home.settings.is_symlink()
    assert json.loads(bench.home.settings.read_text()) == {
        "mine": 1,
        "settings": {"future": [2], "theme": "dark"},
        "statusHooks": {"idle": {"command": "say done", "enabled": True}},
    }


@pytest.mark.parametrize(
    ("key", "value", "said"),
    [
        ("settings.thme", "dark", "Did you mean settings.theme"),
        ("settings.theme", "pink", "'system', 'light' or 'dark'"),
        ("settings", 3, "group of settings"),
        ("statusHooks.idle.comand", "x", "no setting"),
        ("settings.theme.x", 1, "no setting"),
        ("commandPresets.presets", [], "at least 1"),
        ("", {}, "no setting"),
    ],
)
def test_a_bad_change_is_refused(bench, key, value, said):
    with pytest.raises(Problem, match=said):
        bench.settings.set(key, value)
    assert not bench.home.settings.exists()


def test_a_change_is_published_once(bench):
    events = bench.events(SettingsChanged)
    bench.settings.set("settings.theme", "dark")
    bench.settings.current()
    assert [event.config.settings.theme for event in events] == ["dark"]


def test_run_commands_of_one_name_each_get_a_name_of_their_own():
    runs = [{"name": name, "command": "true"} for name in ("Dev", "Dev", "Dev 2", "Dev")]
    named = ProjectOptions.model_validate({"runCommands": runs}).run_commands
    assert [run.name for run in named] == ["Dev", "Dev 3", "Dev 2", "Dev 4"]
