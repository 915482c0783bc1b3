import json
import os

import pytest

from autosteer.system import editors
from autosteer.system.errors import Problem
from autosteer.system.paths import Home
from tests.support.stand_ins import StandIn


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("cursor", ["--goto", "/my shop/a.py:14"]),
        ("zed", ["/my shop/a.py:14"]),
        ("subl", ["/my shop/a.py:14"]),
        ("pycharm.sh", ["--line", "14", "/my shop/a.py"]),
        ("unheard-of", ["/my shop/a.py"]),
    ],
)
def test_each_editor_is_told_the_line_in_its_own_way(tmp_path, name, arguments):
    editor = StandIn(tmp_path, name)
    editors.open_file(f"{tmp_path / name} -n", "/my shop/a.py", 14, os.environ)
    assert editor.next_call()["args"] == ["-n", *arguments]


def test_a_file_on_another_machine_opens_through_the_editors_own_ssh(tmp_path):
    editor, home = StandIn(tmp_path, "code"), Home(tmp_path)
    home.settings.write_text(json.dumps({"settings": {"editor": str(tmp_path / "code")}}))
    editors.open_remote(home, "box", "/shop/a.py", 3)
    assert editor.next_call()["args"] == ["--remote", "ssh-remote+box", "--goto", "/shop/a.py:3"]


def test_with_no_editor_a_file_is_not_handed_to_the_desktop(tmp_path, monkeypatch):
    monkeypatch.setattr(editors, "_IN_MAC_APPS", ())
    with pytest.raises(Problem, match="No editor was found"):
        editors.open_file(None, "/shop/run.command", 1, {"PATH": str(tmp_path)})
