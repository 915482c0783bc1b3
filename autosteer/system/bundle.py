"""Life as a PyInstaller bundle. Every command of the binary loads this, so it imports little.

Each build runs from a folder of its own in the user's cache. Replacing the installed file
therefore changes nothing for a server that is running.
"""

import fcntl
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

IS_BUNDLE: bool = getattr(sys, "frozen", False)
_IN_USE = "in-use"
_UNPACKING_SECONDS = 600

installed_file: Path | None = None
"""The single file that was run, which another Linux machine can run too."""


def enter() -> None:
    """Runs first in every process of the bundle."""
    global installed_file
    if file := os.environ.pop("AUTOSTEER_FILE", None):
        installed_file = Path(file).absolute()
    _restore_environment()
    serving = sys.argv[1:2] == ["serve"]
    if serving and sys.platform == "darwin":
        _move_to_private_copy()
    if folder := _cached_folder():
        with suppress(OSError):  # The lock lasts as long as the process, and no child gets it.
            fcntl.flock(os.open(folder / _IN_USE, os.O_RDONLY), fcntl.LOCK_SH)
        if serving:
            import threading

            threading.Thread(target=remove_unused, args=(folder.parent,), daemon=True).start()
    if serving:
        _import_pygit2()


def build_id() -> str:
    """Tells two builds of one version apart. Empty when run from source."""
    return Path(sys._MEIPASS, "build-id").read_text() if IS_BUNDLE else ""  # type: ignore[attr-defined]


def remove_unused(cache: Path) -> None:
    import shutil

    for folder in cache.iterdir():
        with suppress(OSError):
            if folder.name.startswith(".part-"):
                if time.time() - folder.stat().st_mtime > _UNPACKING_SECONDS:
                    shutil.rmtree(folder)
                continue
            with (folder / _IN_USE).open("r+") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                # Renamed first, so that a half-deleted folder is never taken for a whole one.
                shutil.rmtree(folder.rename(cache / f".part-{folder.name}"))


def _cached_folder() -> Path | None:
    executable = Path(sys.executable)
    folder = executable.parents[3] if sys.platform == "darwin" else executable.parent
    return folder if (folder / _IN_USE).exists() else None


def _restore_environment() -> None:
    """The loader has read its path by now. Left in place, it would break git, ssh and WebKit."""
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if (original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None)) is not None:
            os.environ["LD_LIBRARY_PATH"] = original
    for name in [name for name in os.environ if name.startswith("_PYI_")]:
        del os.environ[name]


def _import_pygit2() -> None:
    """It fails where the build machine's certificate folder is missing, though we need no TLS."""
    if "SSL_CERT_DIR" not in os.environ:
        os.environ["SSL_CERT_DIR"] = "/"
        import pygit2  # noqa: F401

        del os.environ["SSL_CERT_DIR"]


def _move_to_private_copy() -> None:
    """The Linux file does this as it unpacks. An app is replaced in place, so it is cloned."""
    import shutil
    import subprocess

    if _cached_folder():
        return
    app = Path(sys.executable).resolve().parents[2]
    folder = Path.home() / "Library" / "Caches" / "autosteer" / build_id()
    if not folder.exists():
        part = folder.with_name(f".part-{os.getpid()}")
        part.mkdir(mode=0o700, parents=True)
        subprocess.run(["/usr/bin/ditto", "--noqtn", app, part / "AutoSteer.app"], check=True)
        (part / _IN_USE).touch()
        with suppress(OSError):  # Another start got there first.
            part.rename(folder)
        shutil.rmtree(part, ignore_errors=True)
    program = folder / "AutoSteer.app" / "Contents" / "MacOS" / "autosteer"
    os.execv(program, [str(program), *sys.argv[1:]])
