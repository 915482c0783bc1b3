"""An index for one use, so that the real one is left alone."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from autosteer.git.runner import Git


@contextmanager
def scratch_index(
    git: Git, copy_of: Path | None = None, inside: Path | None = None
) -> Iterator[Git]:
    """A git whose index is empty, or a copy. `inside` is where to keep it, if not in TMPDIR."""
    with tempfile.TemporaryDirectory(prefix="autosteer-index-", dir=inside) as folder:
        index = f"{folder}/index"
        if copy_of:
            with suppress(FileNotFoundError):
                shutil.copy2(copy_of, index)  # With its time, by which git judges the entries.
        # A split index would leave its shared half in the repository.
        yield git.with_variables(GIT_INDEX_FILE=index).with_config({"core.splitIndex": "false"})
