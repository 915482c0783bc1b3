"""Listing, searching, reading and saving the files of a worktree."""

import codecs
import os
import random
import stat

import pytest

from autosteer.system.errors import Problem
from autosteer.worktrees.files import disk
from autosteer.worktrees.files.drafts import FileDraft
from autosteer.worktrees.files.finding import MOST_MATCHES
from autosteer.worktrees.files.model import FileRef, Save
from autosteer.worktrees.files.text import decode
from tests.support.repos import commit, git, make_repo, write


class Shop:
    def __init__(self, bench):
        self.bench = bench
        project, self.path = bench.add({"src/app.py": "one\ntwo\nthree\n", ".gitignore": "*.log\n"})
        self.id = bench.worktrees.refresh(project)[0].id
        self.files = bench.worktrees.files

    def ref(self, path):
        return FileRef(worktree_id=self.id, path=path)

    def read(self, path):
        return self.files.read(self.ref(path))

    def save(self, path, text, digest=None, **options):
        digest = self.read(path).digest if digest is None else digest
        wanted = Save(worktree_id=self.id, path=path, text=text, digest=digest, **options)
        return self.files.save(wanted)

    def steps(self):
        return self.bench.worktrees.checkpoints.steps.of_worktree(self.id)


@pytest.fixture
def shop(bench):
    return Shop(bench)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "codec", "name"),
    [
        (b"", "utf-8", "UTF-8"),
        (codecs.BOM_UTF8, "utf-8", "UTF-8 with BOM"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "UTF-16 LE"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "UTF-16 BE"),
        (codecs.BOM_UTF32_LE, "utf-32-le", "UTF-32 LE"),
        (b"", "latin-1", "Latin-1"),
    ],
)
def test_an_edit_keeps_the_encoding_and_the_line_ends(mark, codec, name, end):
    text = decode(mark + f"café{end}no end".encode(codec))
    assert (text.plain, text.encoding) == ("café\nno end", name)
    assert text.edited("café\nà\nno end") == mark + f"café{end}à{end}no end".encode(codec)


def test_windows_quotes_read_as_such_and_a_missing_character_is_refused():
    assert decode("“5 €”".encode("cp1252")).plain == "“5 €”"
    with pytest.raises(Problem, match=r"Latin-1, which has no '€' \(line 2\)"):
        decode(b"caf\xe9\n").edited("café\n5 €\n")


def test_any_text_comes_back_byte_for_byte():
    chance = random.Random(1)
    pieces = [b"a", b"\r", b"\n", b"\r\n", b"\xe9", b"\x81", b"\x80", "é".encode(), b"\xff\xfe"]
    for _ in range(3000):
        content = b"".join(chance.choices([*pieces, codecs.BOM_UTF8], k=chance.randrange(9)))
        text = decode(content)
        assert text.edited(text.plain) == content


def test_with_mixed_line_ends_every_untouched_line_keeps_its_own():
    chance = random.Random(2)
    for _ in range(300):
        lines = [f"line {n}" + chance.choice(["\n", "\r\n"]) for n in range(12)]
        kept = [line for line in lines if chance.random() < 0.8]
        edited = [line.rstrip() + "\n" + "new\n" * (chance.random() < 0.2) for line in kept]
        saved = decode("".join(lines).encode()).edited("".join(edited)).decode()
        assert [line for line in saved.splitlines(True) if "new" not in line] == kept
    assert decode(b"a\nb\r\nc\n").edited("a\nB\nc\n") == b"a\nB\r\nc\n"


def test_a_save_keeps_the_mode_and_can_be_undone_around_later_work(shop):
    file = shop.path / "src/app.py"
    file.chmod(0o750)
    os.link(file, linked := shop.bench.folder / "linked")
    saved = shop.save("src/app.py", "ONE\ntwo\nthree\n")
    assert saved.file == shop.read("src/app.py")
    assert stat.S_IMODE(file.stat().st_mode) == 0o750
    assert linked.read_text() == "one\ntwo\nthree\n"
    assert shop.save("src/app.py", saved.file.text).step is None
    file.write_text("ONE\ntwo\nthree\nfour\n")
    shop.bench.worktrees.checkpoints.revert(saved.step.id, "step")
    assert file.read_text() == "one\ntwo\nthree\nfour\n"
    assert stat.S_IMODE(file.stat().st_mode) == 0o750
    assert [*file.parent.iterdir()] == [file]


def test_what_an_agent_wrote_meanwhile_is_kept_and_can_be_brought_into_the_edit(shop):
    file, opened = shop.path / "src/app.py", shop.read("src/app.py")
    file.write_text("one\ntwo\nTHREE\n")
    with pytest.raises(Problem, match="has changed since it was opened"):
        shop.save("src/app.py", "ONE\ntwo\nthree\n", opened.digest)
    clash = shop.files.combine(shop.ref("src/app.py"), opened.text, "one\ntwo\n3\n")
    assert clash.text == "one\ntwo\n<<<<<<< your edit\n3\n=======\nTHREE\n>>>>>>> on disk\n"
    both = shop.files.combine(shop.ref("src/app.py"), opened.text, "ONE\ntwo\nthree\n")
    assert (file.read_text(), shop.steps()) == ("one\ntwo\nTHREE\n", [])
    shop.save("src/app.py", both.text, both.file.digest)
    assert file.read_text() == "ONE\ntwo\nTHREE\n"


def test_a_write_in_the_middle_of_a_save_is_kept(shop, monkeypatch):
    file = shop.path / "src/app.py"
    monkeypatch.setattr(os, "fchmod", lambda *_: file.write_text("the agent's\n"))
    with pytest.raises(Problem, match="has changed"):
        shop.save("src/app.py", "mine\n")
    assert (file.read_text(), shop.steps()) == ("the agent's\n", [])
    assert [*file.parent.iterdir()] == [file]


@pytest.mark.parametrize("how", ["in place", "by a rename", "anew"])
def test_a_write_after_the_last_look_of_a_save_is_kept(shop, monkeypatch, how):
    file, opened, holds = shop.path / "src/app.py", shop.read("src/app.py"), disk._holds

    def look_and_be_overtaken(*arguments):
        monkeypatch.setattr(disk, "_holds", holds)
        answer, written = holds(*arguments), file.with_name("new") if "rename" in how else file
        written.write_text("the agent's\n")
        written.replace(file)
        return answer

    if how == "anew":
        file.unlink()
    monkeypatch.setattr(disk, "_holds", look_and_be_overtaken)
    with pytest.raises(Problem, match="has changed"):
        shop.save("src/app.py", "mine\n", opened.digest, if_deleted=opened.form)
    assert (file.read_text(), shop.steps()) == ("the agent's\n", [])
    assert [*file.parent.iterdir()] == [file]


def test_a_deleted_file_is_made_again_only_when_that_is_asked_for(shop):
    write(shop.path, {"old/notes.txt": "é\r\n".encode("latin-1")})
    opened = shop.read("old/notes.txt")
    git(shop.path, "clean", "-fdq")
    with pytest.raises(Problem, match="has been deleted"):
        shop.save("old/notes.txt", "à\n", opened.digest)
    saved = shop.save("old/notes.txt", "à\n", opened.digest, if_deleted=opened.form)
    assert (shop.path / "old/notes.txt").read_bytes() == b"\xe0\r\n"
    with pytest.raises(Problem, match="has changed"):
        shop.save("old/notes.txt", "other\n", opened.digest, if_deleted=opened.form)
    shop.bench.worktrees.checkpoints.revert(saved.step.id, "step")
    assert not (shop.path / "old").exists()


def test_files_that_are_no_text_say_what_they_are_and_cannot_be_saved(shop):
    write(shop.path, {"a.bin": b"a\0b", "a.png": b"\x89PNG\0", "big.txt": "", "fixed.txt": "a"})
    os.truncate(shop.path / "big.txt", disk.MAX_BYTES + 1)
    (shop.path / "fixed.txt").chmod(0o444)
    kinds = [shop.read(path).kind for path in ("a.bin", "a.png", "big.txt")]
    assert kinds == ["binary", "image", "too_large"]
    for path, cause in [("a.bin", "not text"), ("big.txt", "nothing"), ("fixed.txt", "read-only")]:
        with pytest.raises(Problem, match=cause):
            shop.save(path, "x")
    assert (shop.path / "a.bin").read_bytes() == b"a\0b"


def test_the_start_of_a_long_file_cannot_be_saved_in_its_place(shop):
    write(shop.path, {"long.txt": "a line\n" * 50_000})
    start = shop.read("long.txt").start()
    assert start.is_partial
    with pytest.raises(Problem, match="nothing was saved"):
        shop.save("long.txt", start.text, start.digest)


def test_no_path_or_link_leads_out_of_the_worktree_or_into_git(shop):
    outside, config = shop.bench.folder / "outside", (shop.path / ".git/config").read_bytes()
    write(outside, {"notes.txt": "private\n"})
    links = {"out": outside, "out.txt": outside / "notes.txt", "own": ".git", "loop": "loop"}
    for name, target in (links | {"new.txt": outside / "new.txt", "in.py": "src/app.py"}).items():
        (shop.path / name).symlink_to(target)
    os.mkfifo(shop.path / "pipe")
    form = shop.read("src/app.py").form
    refused = ["../outside/notes.txt", str(outside / "notes.txt"), "out/notes.txt", "out.txt"]
    refused += ["new.txt", ".git/config", ".GIT/config", "own/config", "loop", "pipe", "src", "."]
    for path in refused:
        with pytest.raises(Problem):
            shop.read(path)
        with pytest.raises(Problem):
            shop.save(path, "x", "", if_deleted=form)
    assert shop.files.cited(shop.id, "", refused) == {}
    assert shop.files.cited(shop.id, "../outside", ["notes.txt"]) == {}
    assert shop.files.search(shop.id, "private").matches == []
    assert [file.read_text() for file in outside.iterdir()] == ["private\n"]
    assert (shop.path / ".git/config").read_bytes() == config

    assert shop.save("in.py", "through the link\n").file.path == "src/app.py"
    assert (shop.path / "in.py").is_symlink()


def test_a_cited_path_counts_from_the_sessions_folder_and_then_the_top(shop):
    write(shop.path, {"app.py": "", "run.log": ""})
    absolute = str(shop.path / "src/app.py")
    texts = ["app.py", "./src/app.py", "../app.py", absolute, "run.log", "gone.py", "a\0b"]
    assert shop.files.cited(shop.id, "src", texts) == {
        "app.py": "src/app.py",
        "./src/app.py": "src/app.py",
        "../app.py": "app.py",
        absolute: "src/app.py",
        "run.log": "run.log",
    }


def test_the_list_and_the_search_have_what_is_in_the_folder_and_not_ignored(shop):
    library = make_repo(shop.bench.folder / "library", {"lib.py": "Needle\n"})
    git(shop.path, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "vendor")
    write(shop.path, {"forced.log": "needle\n"})
    git(shop.path, "add", "-f", "forced.log")
    commit(shop.path, {"gone.py": "needle\n"})
    (shop.path / "gone.py").unlink()
    odd = os.fsdecode(b"caf\xe9.txt")
    write(shop.path, {"new.py": "a\r\n  b = -needle(.*)\r\n", "a.log": "needle", odd: "ÉTÉ needle"})
    listed = [".gitignore", ".gitmodules", "caf\\xe9.txt", "forced.log", "new.py", "src/app.py"]
    assert shop.files.paths(shop.id) == [*listed, "vendor/lib.py"]
    assert shop.read("caf\\xe9.txt").text == "ÉTÉ needle"

    def found(text):
        return [(m.path, m.line, m.column) for m in shop.files.search(shop.id, text).matches]

    assert [path for path, *_ in found("needle")] == [*listed[2:5], "vendor/lib.py"]
    assert found("Needle") == [("vendor/lib.py", 1, 1)]
    assert found("-needle(.*") == [("new.py", 2, 7)]
    assert found("été") == [("caf\\xe9.txt", 1, 1)]


def test_a_search_goes_by_content_and_not_by_how_git_diffs_a_file(shop, monkeypatch):
    monkeypatch.setattr(disk, "MAX_BYTES", 100)
    texts = {"app.pbxproj": "q\n", "yarn.lock": "q\n"}
    others = {"a.bin": b"\0q", "large.bin": b"\0" + b"q" * 100, "wide.txt": "q".encode("utf-16")}
    write(shop.path, {".gitattributes": "*.lock -diff\n*.pbxproj binary\n", **texts, **others})
    found = shop.files.search(shop.id, "q")
    assert ([match.path for match in found.matches], found.more) == ([*texts], False)
    write(shop.path, {"large.lock": "q" * 101})
    assert shop.files.search(shop.id, "q").more


def test_a_search_is_cut_to_what_can_be_shown(shop):
    write(shop.path, {"a.min.js": "x" * 500_000 + "hit" + "y" * 500_000, "b.txt": "hit\n" * 2000})
    found = shop.files.search(shop.id, "hit")
    assert (len(found.matches), found.more) == (MOST_MATCHES, True)
    assert len(found.matches[0].model_dump_json()) < 300


def test_an_unsaved_edit_does_not_expire_with_the_trash(shop):
    bench, file = shop.bench, shop.read("src/app.py")
    task, _ = bench.new(bench.worktrees.get(shop.id).project_id, "task")
    draft = FileDraft(text="mine", base=file.text, digest=file.digest, form=file.form, edition="1")
    shop.files.drafts.keep(ref := FileRef(worktree_id=task, path="src/app.py"), draft)
    trash = bench.worktrees.trash
    item = trash.put(task, [], None)
    assert item.unmerged == ["1 unsaved edit (src/app.py)"]
    trash.expire(item.expires_at)
    trash.restore(task, bench.env)
    assert shop.files.drafts.get(ref) == draft


def test_an_unsaved_edit_outlasts_a_restart(shop):
    file, ref = shop.read("src/app.py"), shop.ref("src/app.py")
    draft = FileDraft(text="mine", base=file.text, digest=file.digest, form=file.form, edition="1")
    shop.files.drafts.keep(ref, draft)
    shop.bench.restart()
    drafts = shop.bench.worktrees.files.drafts
    assert (drafts.get(ref), [edit.path for edit in drafts.all()]) == (draft, ["src/app.py"])
    drafts.keep(ref, None, replaces="1")
    assert (drafts.get(ref), drafts.all()) == (None, [])
