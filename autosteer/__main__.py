"""The program. Each part is loaded only by the command that needs it."""

import sys


def main() -> None:
    if sys.argv[1:] == ["watch"]:
        from autosteer.worktrees.watcher import main as watch

        return watch()
    from autosteer.cli.main import run

    return run(sys.argv[1:])


if __name__ == "__main__":
    main()
