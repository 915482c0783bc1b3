"""Reading a worktree's files, and saving a person's edit of one."""

import base64
import hashlib
import stat
import tempfile
from collections.abc import Sequence
from pathlib import Path

from autosteer.git.runner import Git, printable
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.worktrees.checkpoints.checkpoints import Checkpoints
from autosteer.worktrees.checkpoints.steps import Step
from autosteer.worktrees.context import Context
from autosteer.worktrees.files import disk, finding
from autosteer.worktrees.files.drafts import Drafts
from autosteer.worktrees.files.model import FileContent, FileRef, Form, Save
from autosteer.worktrees.files.text import Text, decode
from autosteer.worktrees.review.diffs import IMAGE_TYPES


class Saved(Model):
    file: FileContent
    step: Step | None
    """To undo. There is none if the file had that text already."""


class Combined(Model):
    text: str
    conflicts: int
    """How many places in the text have both versions, between conflict markers."""
    file: FileContent


class Files:
    def __init__(self, context: Context, checkpoints: Checkpoints) -> None:
        self.drafts = Drafts(context)
        self._catalog = context.catalog
        self._leases = context.leases
        self._checkpoints = checkpoints

    def paths(self, worktree_id: str) -> list[str]:
        return finding.list_files(self._git(worktree_id))

    def search(self, worktree_id: str, text: str) -> finding.Matches:
        return finding.search(self._git(worktree_id), text)

    def cited(self, worktree_id: str, folder: str, texts: Sequence[str]) -> dict[str, str]:
        """The file that each text names for someone in that folder. Others are left out."""
        root = self._git(worktree_id).folder
        return {text: path for text in texts if (path := disk.cited(root, root / folder, text))}

    def locate(self, file: FileRef) -> Path:
        root = self._git(file.worktree_id).folder
        place = root / disk.inside(root, file.path)
        if not place.is_file():
            raise _absent(file.path)
        return place

    def read(self, file: FileRef) -> FileContent:
        root = self._git(file.worktree_id).folder
        real = disk.inside(root, file.path)
        if found := disk.read(root, real):
            return _content(real, found.content, found.status.st_size, found.status.st_mode)
        raise _absent(file.path)

    def save(self, wanted: Save) -> Saved:
        """It waits for no turn, since it is refused if the file is not as it was read."""
        with self._leases.hold([wanted.worktree_id], calm=[]):
            root = self._git(wanted.worktree_id).folder
            real = disk.inside(root, wanted.path)
            found = disk.read(root, real)
            old, mode = _to_replace(wanted, found)
            content = old.edited(wanted.text)
            if len(content) > disk.MAX_BYTES:
                message = f"The text is over {disk.MAX_BYTES // 10**6} MB, so nothing was saved."
                raise Problem(message, "Make this change in your editor.", "too_large")
            file = _content(real, content, len(content), mode)
            if found and content == found.content:
                return Saved(file=file, step=None)
            step = Step(worktree_id=wanted.worktree_id, kind="edit", label=f"Edited {file.path}")
            # A refusal that was raised inside would take back the other writer's change.
            with self._checkpoints.undoable(step, [real]):
                written = disk.replace(root, real, found.content if found else None, content, mode)
            if not written:
                self._checkpoints.steps.delete(step.id)
                raise _stale(wanted.path, "changed")
            return Saved(file=file, step=self._checkpoints.steps.get(step.id).step)

    def combine(self, file: FileRef, base: str, text: str) -> Combined:
        """Bring what the file has gained since `base` into an edit. It writes no file."""
        now = self.read(file)
        if now.kind != "text":
            hint = "Copy your text, or discard the edit."
            raise Problem(f"{file.path} is no longer a text that can be edited here.", hint)
        merged = self.join(file, base, text, now.text, "on disk")
        marker = "<<<<<<< your edit\n"
        return Combined(text=merged, conflicts=merged.count(marker) - text.count(marker), file=now)

    def join(self, file: FileRef, base: str, text: str, other: str, whose: str) -> str:
        """The changes of both texts. Where they clash, both stand between conflict markers."""
        versions = {"your edit": text, "before": base, whose: other}
        with tempfile.TemporaryDirectory() as scratch:
            for name, version in versions.items():
                Path(scratch, name).write_bytes(version.encode())
            git = self._git(file.worktree_id).at(Path(scratch))
            # It exits with the number of conflicts.
            return git.run("merge-file", "-p", *versions, ok=range(128)).decode()

    def _git(self, worktree_id: str) -> Git:
        return self._catalog.reader(self._catalog.entry(worktree_id))


def _to_replace(wanted: Save, found: disk.OnDisk | None) -> tuple[Text, int]:
    """The text and the permissions that a save goes by."""
    if not found:
        if not (form := wanted.if_deleted):
            raise _stale(wanted.path, "been deleted")
        line_ends = "LF" if form.line_ends == "mixed" else form.line_ends
        return Text("", form.encoding, line_ends), form.permissions
    mode = stat.S_IMODE(found.status.st_mode)
    if found.content is None or _digest(found.content) != wanted.digest:
        raise _stale(wanted.path, "changed")
    if not (text := decode(found.content)):
        raise Problem(f"{wanted.path} is not text.", "Nothing was saved.", "bad_input")
    if not mode & stat.S_IWUSR:
        hint = "Make it writable with `chmod u+w`, then save again."
        raise Problem(f"{wanted.path} is read-only, so nothing was saved.", hint, "read_only")
    return text, mode


def _content(real: str, content: bytes | None, size: int, mode: int) -> FileContent:
    path, mode = printable(real), stat.S_IMODE(mode)
    if content is None:
        return FileContent(path=path, kind="too_large", size=size, digest=f"{size} bytes")
    file = FileContent(path=path, kind="binary", size=size, digest=_digest(content))
    if kind := IMAGE_TYPES.get(Path(real).suffix.lower()):
        image = f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
        return file.model_copy(update={"kind": "image", "image": image})
    if not (text := decode(content)):
        return file
    form = Form(encoding=text.encoding, line_ends=text.line_ends, permissions=mode)
    return file.model_copy(update={"kind": "text", "text": text.plain, "form": form})


def _digest(content: bytes) -> str:
    return hashlib.sha1(content).hexdigest()


def _absent(path: str) -> Problem:
    hint = "It may have been deleted or moved."
    return Problem(f"The worktree has no file {path}.", hint, "not_found")


def _stale(path: str, what: str) -> Problem:
    hint = "Your text is kept."
    return Problem(f"{path} has {what} since it was opened, so nothing was saved.", hint, "stale")
