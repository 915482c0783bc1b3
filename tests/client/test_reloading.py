"""The real window, when its page has to be loaded again."""

import os
import signal
import socket
import sys

import pytest

from tests.support.desktop import Window, virtual_desktop
from tests.support.waiting import until


@pytest.mark.skipif(sys.platform != "linux", reason="It needs Xvfb.")
def test_the_window_follows_its_server_to_another_port_with_what_was_typed(app):
    app.project()
    with virtual_desktop() as desktop, socket.create_server(("127.0.0.1", 0)) as taken:
        window = Window(desktop, app)
        window.write("Before")
        (app.home.run / "port").write_text(str(taken.getsockname()[1]))
        address = app.client.address
        os.kill(address.pid, signal.SIGSTOP)
        try:
            desktop.type(" and meanwhile")
        finally:
            os.kill(address.pid, signal.SIGKILL)
        address.wait_until_gone()
        until(lambda: "Before and meanwhile" in window.drafts())
        assert f":{taken.getsockname()[1]}" not in app.client.url
        window.close()
