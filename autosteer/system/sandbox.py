"""The bounds of a confined worktree, and running a program inside them with bubblewrap."""

import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from autosteer.system.errors import Problem
from autosteer.system.programs import find_program

IS_POSSIBLE = sys.platform == "linux"
# In the user's home.
SECRETS = [
    ".ssh",
    ".gnupg",
    ".aws",
    ".docker",
    ".kube",
    ".config/gh",
    ".git-credentials",
    ".netrc",
    ".claude/.credentials.json",
    ".codex/auth.json",
]
_CACHES = {
    "XDG_CACHE_HOME": "",
    "npm_config_cache": "npm",
    "pnpm_config_store_dir": "pnpm-store",
    "YARN_CACHE_FOLDER": "yarn",
    "YARN_GLOBAL_FOLDER": "yarn-global",
    "BUN_INSTALL_CACHE_DIR": "bun",
    "PIP_CACHE_DIR": "pip",
    "UV_CACHE_DIR": "uv",
    "CARGO_HOME": "cargo",
    "GOMODCACHE": "go-modules",
    "GRADLE_USER_HOME": "gradle",
}
_PACKAGES = {"bwrap": "bubblewrap"}
_APART = [
    "--ro-bind",
    "/",
    "/",
    "--dev",
    "/dev",
    "--proc",
    "/proc",
    "--unshare-all",
    "--cap-drop",
    "ALL",
]
PROBE_SECONDS = 20


@dataclass(frozen=True)
class Sandbox:
    tree: Path
    """The checkout that may be written, but for its `.git`."""
    private: Path
    """It may be written too, and holds temporary files and caches."""
    git_dir: Path
    """The repository's, which is only read."""
    main: Path
    """The main checkout, which is only read."""
    home: Path
    """Ours, which is hidden."""
    user_home: Path
    network: bool
    readable: tuple[Path, ...] = ()
    """What is shown although it is in a hidden folder."""

    @property
    def hidden(self) -> list[Path]:
        secrets = (self.user_home / name for name in SECRETS)
        return [self.home, *(path.resolve() for path in secrets if path.exists())]

    @property
    def variables(self) -> dict[str, str]:
        """Only what runs inside may get these, since it can fill those folders with anything."""
        caches = {name: str(self.private / "cache" / folder) for name, folder in _CACHES.items()}
        return {"TMPDIR": str(self.private), **caches}

    def wrapper(self, env: Mapping[str, str], *also_written: Path) -> list[str]:
        """Return what goes before a command to confine it."""
        self.private.mkdir(mode=0o700, parents=True, exist_ok=True)
        # The sockets of the desktop, of tmux and of Docker are in these two.
        words = [_find("bwrap", env), *_APART, "--tmpfs", "/tmp", "--tmpfs", "/run"]
        words += _mounts("--ro-bind-try", self.user_home, Path("/etc/resolv.conf").resolve())
        words += _mounts("--ro-bind-try", self.main)
        for path in self.hidden:
            words += (
                ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", "/dev/null", str(path)]
            )
        words += _mounts("--ro-bind-try", *[self.main] * self.main.is_relative_to(self.home))
        words += _mounts("--ro-bind-try", *self.readable, self.git_dir)
        words += _mounts("--bind", self.tree, self.private) + _mounts("--bind-try", *also_written)
        words += _mounts("--ro-bind", self.tree / ".git")
        for name, value in self.variables.items():
            words += ["--setenv", name, value]
        return [*words, *["--share-net"] * self.network, "--new-session", "--die-with-parent"]


def require_sandbox(env: Mapping[str, str], *programs: str) -> None:
    """Raise unless a sandbox can really be made here, and these programs are installed too."""
    probe = [_find("bwrap", env), *_APART, "/bin/sh", "-c", ":"]
    for name in programs:
        _find(name, env)
    try:
        done = subprocess.run(
            probe, env={}, stdin=subprocess.DEVNULL, capture_output=True, timeout=PROBE_SECONDS
        )
        if not done.returncode:
            return
        reason = done.stderr.decode(errors="replace").strip()[:500]
    except (OSError, subprocess.TimeoutExpired) as error:
        reason = str(error)
    raise Problem(
        f"No sandbox can be made on this machine: {reason or 'bwrap gave no reason.'}",
        "Allow unprivileged user namespaces for `bwrap`. On Ubuntu that takes an AppArmor profile.",
        "no_sandbox",
    )


def _find(name: str, env: Mapping[str, str]) -> str:
    if not IS_POSSIBLE:
        cause = "Sandboxed mode needs Linux or WSL 2."
        raise Problem(cause, "Choose another mode, or work on a remote machine.", "no_sandbox")
    # The system's come first, as a folder on the PATH may be one that an agent can write.
    if found := find_program(name, {"PATH": f"/usr/bin:/bin:{env.get('PATH', '')}"}):
        return found
    hint = f"Install it, as with `sudo apt install {_PACKAGES.get(name, name)}`."
    raise Problem(f"The sandbox needs `{name}`, which was not found.", hint, "no_sandbox")


def _mounts(kind: str, *paths: Path) -> list[str]:
    return [word for path in paths for word in (kind, str(path), str(path))]
