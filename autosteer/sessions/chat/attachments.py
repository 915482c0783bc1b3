"""Files that go with a prompt. Their content is sent, so the agent needs no path to them."""

import time
from collections.abc import Sequence

from autosteer.agents.items import Attachment
from autosteer.store.database import Database
from autosteer.system.errors import Problem
from autosteer.system.model import new_id

TEXT = "text/plain"
PDF = "application/pdf"
MAX_BYTES = {TEXT: 500_000, PDF: 10_000_000}
MAX_IMAGE_BYTES = 5_000_000
MAX_BYTES_IN_ALL = 20_000_000
UNSENT_KEPT_SECONDS = 90 * 86_400

# The only binary formats that the API takes.
_SIGNATURES = {
    b"\x89PNG\r\n": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF87a": "image/gif",
    b"GIF89a": "image/gif",
    b"%PDF-": PDF,
}
BY_PATH = "Put it in the worktree and mention it with @, or give the agent its path."


class Attachments:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, name: str, content: bytes) -> Attachment:
        media_type = _media_type(content)
        if not content:
            raise Problem(f"{name} is empty.", "Attach another file.", "bad_input")
        if media_type == TEXT and b"\0" in content:
            raise Problem(f"{name} is not text, an image or a PDF.", BY_PATH, "bad_input")
        if len(content) > (limit := MAX_BYTES.get(media_type, MAX_IMAGE_BYTES)):
            raise Problem(f"{name} is larger than {limit / 1e6:g} MB.", BY_PATH, "bad_input")
        added = Attachment(id=new_id(), name=name, media_type=media_type, size=len(content))
        now = time.time()
        with self._database.write() as db:
            db.execute(
                "DELETE FROM attachments WHERE NOT sent AND added_at < ?",
                (now - UNSENT_KEPT_SECONDS,),
            )
            db.execute(
                "INSERT INTO attachments VALUES (?, ?, ?, ?, 0, ?)",
                (added.id, name, media_type, now, content),
            )
        return added

    def claim(self, ids: Sequence[str]) -> list[Attachment]:
        """Return the attachments of a prompt, which are kept from now on."""
        if not ids:
            return []
        with self._database.write() as db:
            sql = (
                "UPDATE attachments SET sent = 1 WHERE id = ? "
                "RETURNING id, name, media_type, length(content) AS size"
            )
            found = [Attachment(**row) for id in ids for row in db.execute(sql, (id,)).fetchall()]
            if len(found) < len(ids):
                raise Problem("An attachment is no longer there.", "Attach it again.", "not_found")
            if sum(each.size for each in found) > MAX_BYTES_IN_ALL:
                limit = f"{MAX_BYTES_IN_ALL / 1e6:g} MB"
                raise Problem(f"The attachments come to more than {limit}.", BY_PATH, "bad_input")
        return found

    def content(self, id: str) -> bytes:
        for row in self._database.read("SELECT content FROM attachments WHERE id = ?", (id,)):
            return bytes(row[0])
        raise Problem("That attachment is no longer there.", code="not_found")


def _media_type(content: bytes) -> str:
    if content[:4] == b"RIFF" and content[8:12] == b"WEBP":
        return "image/webp"
    return next((kind for start, kind in _SIGNATURES.items() if content.startswith(start)), TEXT)
