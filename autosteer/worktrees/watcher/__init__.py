"""The file watcher. It has a process of its own, since setting up watches holds the GIL.

Each line on stdin is a JSON list of all the `[kind, path]` to watch, and each line on stdout a
list of the `[kind, path]` that changed. It leaves when stdin closes, so it dies with the server.
"""


def main() -> None:
    from autosteer.worktrees.watcher.loop import serve  # The server imports this package too.

    serve()
