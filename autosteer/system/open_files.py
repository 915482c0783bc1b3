"""Room for many sessions, each of which holds several pipes and sockets."""

import resource

import psutil

from autosteer.system.errors import out_of_files

_WANTED = 4096
_SPARE = 96  # for git, the database, windows and commands


def allow_more_open_files() -> None:
    """macOS starts an app with a limit of 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _WANTED if hard == resource.RLIM_INFINITY else min(_WANTED, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def require_spare_files() -> None:
    """A server with none left could not even take the command that closes a session."""
    limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    spare = min(_SPARE, limit // 2)
    if limit != resource.RLIM_INFINITY and psutil.Process().num_fds() > limit - spare:
        raise out_of_files()
