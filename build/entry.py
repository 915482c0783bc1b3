"""Where the bundled program starts."""

from autosteer.system import bundle

bundle.enter()

from autosteer.__main__ import main  # noqa: E402

main()
