"""Random working trees, and reading one back byte for byte."""

import os
import shutil
from pathlib import Path

from tests.support.repos import git

NAMES = [
    "a b",
    "한글.py",
    "-rf",
    "new\nline",
    os.fsdecode(b"caf\xe9"),
    ":(top)*",
    "d",
    "d/e",
    "d/f/g",
    "link/x",
    "link",
    "crlf.txt",
]
PIECES = [b"x\n", b"y\r\n", b"\n", b"$Id$\n", b"\xff\xfe\n", b"z", b"SECRET\n", b"w\n", b"v\n"]
# Each changes bytes on their way into git or out of it.
CONVERSIONS = [
    ([], {}),
    (["--object-format=sha256"], {"core.autocrlf": "true"}),
    ([], {"attributes": "* text=auto eol=lf\n", "core.fileMode": "false"}),
    ([], {"attributes": "* ident filter=drop\n", "filter.drop.clean": "sed /SECRET/d"}),
]


def configure(repo, settings):
    for key, value in settings.items():
        if key == "attributes":
            Path(repo, ".git/info/attributes").write_text(value)
        else:
            git(repo, "config", key, value)


def scramble(folder, pick, times=8):
    """Write, delete, link and chmod; files take the place of folders, and the reverse."""
    for name in pick.choices(NAMES, k=times):
        file, what = folder / name, pick.random()
        if what < 0.15 and file.is_file() and file.resolve() == file:
            file.chmod(pick.choice([0o600, 0o644, 0o755, 0o750]))
            continue
        for parent in reversed(Path(name).parents[:-1]):
            if (folder / parent).is_symlink() or (folder / parent).is_file():
                (folder / parent).unlink()
        if file.is_dir() and not file.is_symlink():
            shutil.rmtree(file)
        file.unlink(missing_ok=True)
        if what < 0.35:
            continue
        file.parent.mkdir(parents=True, exist_ok=True)
        if what < 0.45:
            file.symlink_to(pick.choice(["d", "a b", "nowhere"]))
        else:
            binary = b"\0" * (what > 0.92)
            file.write_bytes(binary + b"".join(pick.choices(PIECES, k=pick.randrange(25))))


def contents(folder):
    """Every file's permissions and bytes, and every link's target."""
    found = {}
    for place, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != ".git"]
        for file in (Path(place, name) for name in (*names, *folders) if name != ".git"):
            name = str(file.relative_to(folder))
            if file.is_symlink():
                found[name] = str(file.readlink())
            elif file.is_file():
                found[name] = (oct(file.stat().st_mode), file.read_bytes())
    return found


def git_state(folder):
    """All that git says of a worktree, read without writing to it."""
    commands = [
        ("status", "--porcelain=v2", "--branch", "--ignored"),
        ("ls-files", "--stage"),
        ("log", "--format=%H"),
        ("stash", "list"),
    ]
    return [git(folder, "--no-optional-locks", *command) for command in commands]


def add_submodule(repo, library):
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib")
    git(repo, "commit", "-qm", "Add a library")
