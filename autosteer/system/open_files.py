"""Room for many sessions, each of which holds several pipes and sockets."""

import resource

_WANTED = 4096


def allow_more_open_files() -> None:
    """macOS starts an app with a limit of 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _WANTED if hard == resource.RLIM_INFINITY else min(_WANTED, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
