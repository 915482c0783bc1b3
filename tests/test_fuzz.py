"""The parsers of our own, on input that nobody meant: each gives a result or a worded refusal."""

import json
import os
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autosteer.agents.journals import Place, read_journal
from autosteer.agents.reports import ReportScanner
from autosteer.agents.screens import read_screen
from autosteer.agents.table import AGENTS
from autosteer.config.files import read_object, write_object
from autosteer.config.layers import known_settings, merge, parse_layer
from autosteer.git.runner import Git
from autosteer.projects.claude_files import claude_findings
from autosteer.projects.findings import script_findings, setting_findings
from autosteer.projects.proposal import propose
from autosteer.reactions.deny_list import objection
from autosteer.system.errors import Problem
from tests.support.agents import SCREENS
from tests.support.repos import GIT_ENV, make_repo, write
from tests.support.workbench import bench  # noqa: F401 (a fixture)

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=40)
WORDS = ["command", "enabled", "hooks", "args", "key", "id", "name", "type", "message", "content"]
WORDS += ["permissions", "allow", "mcpServers", "env", "scripts", "dev", "test", "assistant"]
TEXT = st.sampled_from([*WORDS, "", "a\0", "\ud83d", "한" * 150, "./x.sh"]) | st.text(max_size=8)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=8,
)


@pytest.fixture(scope="module")
def git(tmp_path_factory):
    return Git(make_repo(tmp_path_factory.mktemp("fuzz")), {"PATH": os.environ["PATH"], **GIT_ENV})


@seeded
@given(JSON)
def test_any_value_of_any_setting_is_usable_or_named(value):
    document = {}
    for section, name in (key.split(".") for key in known_settings()):
        document.setdefault(section, {})[name] = value
    layer = parse_layer("file", document)
    assert len(layer.values) + len(layer.problems) == len(known_settings())
    assert "\\u0000" not in merge([layer]).model_dump_json()
    assert setting_findings(layer).keys() <= layer.values.keys()


@seeded
@given(document=st.dictionaries(TEXT, JSON, max_size=3), matter=st.lists(TEXT).map(":\n".join))
def test_any_file_of_a_repository_can_be_shown_for_trust(git, document, matter):
    files = dict.fromkeys(
        [".claude/settings.json", ".mcp.json", "package.json"], json.dumps(document)
    )
    write(git.folder, files | {".claude/commands/a.md": f"---\n{matter}".encode(errors="replace")})
    found = list(claude_findings(git))
    for finding in [*found, *script_findings(git, git.folder, found), propose(git)]:
        assert "\0" not in "".join(map(str, json.loads(finding.model_dump_json()).values()))
    write_object(git.folder / "copy.json", document)
    assert json.dumps(read_object(git.folder / "copy.json")) == json.dumps(document)


@seeded
@given(lines=st.lists(JSON, max_size=3))
def test_any_journal_reads_as_text_or_as_nothing(git, lines):
    entries = [{"type": "assistant", "message": {"content": line}} for line in lines] + lines
    write(git.folder, {".claude/projects/p/c.jsonl": "\n".join(map(json.dumps, entries))})
    place = Place(0, git.folder, {"HOME": str(git.folder)}, "c", 0, frozenset(), "")
    journal = read_journal("claude", place)
    assert journal is None or journal.message.encode() is not None


@seeded
@given(
    st.lists(
        st.sampled_from([b"\x1b]7501;", b"\x1b]0;", b"\x07", b"\x1b\\", b"state=done", b":msg="])
        | st.binary(max_size=5)
    )
)
def test_any_output_gives_the_same_reports_whole_as_in_pieces(pieces):
    scan = ReportScanner()
    assert [found for piece in pieces for found in scan(piece)] == ReportScanner()(b"".join(pieces))


def test_a_screen_spliced_from_real_ones_is_never_allowed_by_a_key_that_denies():
    pick, screens = (
        random.Random(1),
        [f.read_text().splitlines() for f in sorted(SCREENS.glob("*.txt"))],
    )
    answerable = 0
    for _ in range(400):
        rows = [
            *pick.choice(screens)[: pick.randrange(33)],
            *pick.choice(screens)[pick.randrange(25) :],
        ]
        rows = [row[: pick.randrange(90)] if pick.random() < 0.1 else row for row in rows]
        for agent in AGENTS.values():
            dialog = read_screen(agent.rules, "\n".join(rows)).dialog
            if dialog and dialog.keys:
                answerable += 1
                assert dialog.keys.get("allow") != dialog.keys["deny"]
                assert ("allow" in dialog.keys) != dialog.partial
    assert answerable > 20


def test_runs_of_one_character_do_not_stall_a_parser(git):
    """A pattern that backtracks would take hours here, and run into the test's time limit."""
    for filler in ("\n", " ", " \n", "#", "a"):
        write(git.folder, {".claude/commands/a.md": f"---\n{filler * 450_000}\nhooks: x\n---\n"})
        assert "hooks" in [finding.what for finding in claude_findings(git)]
    for filler in ("=", "/", "a", " ", "\n", "rm "):
        assert objection(f"rm {filler * 20_000} ~", Path("/work/tree"), Path("/home/.as"), "1234")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[" * 150 + "]" * 150, "nested"),
        ("[" * 99_999, "nested"),
        (" " * 2**20, "larger than 1 MB"),
    ],
    ids=["deep", "deeper", "large"],
)
def test_a_settings_file_past_a_limit_is_refused(tmp_path, content, cause):
    (tmp_path / "file").write_text(f'{{"a": {content}}}')
    with pytest.raises(Problem, match=cause):
        read_object(tmp_path / "file")


def test_an_unreadable_worktreeinclude_is_named_and_costs_no_checkpoint(bench):  # noqa: F811
    project, repo = bench.add({".gitignore": ".env\n"})
    write(repo, {".env": "KEY=1", ".worktreeinclude": "\ufeff# local\r\n.env\r\n"})
    worktree, path = bench.new(project, "first")
    assert (path / ".env").exists()
    for content, cause in ((".env".encode("utf-16"), "not UTF-8"), ("x" * 200_000, "over 50 kB")):
        write(repo, {".worktreeinclude": content})
        with pytest.raises(Problem, match=cause):
            bench.new(project, "second")
        assert not bench.worktrees.checkpoints.begin_turn(worktree, "session").error
    (repo / ".worktreeinclude").unlink()
    (repo / ".worktreeinclude").symlink_to("/dev/zero")
    bench.new(project, "second")


def test_a_repository_cannot_empty_what_confines_an_agent_without_trust():
    document = {
        "settings": {"claudePath": None},
        "autoApproval": {"customCommand": "", "enabled": False},
        "devcontainer": {"execCommand": ""},
    }
    found = setting_findings(parse_layer("file", document))
    assert set(found) == {
        "settings.claudePath",
        "autoApproval.customCommand",
        "devcontainer.execCommand",
    }
