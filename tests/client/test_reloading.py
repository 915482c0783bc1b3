"""The real window, when its page has to be loaded again."""

import socket
import sys

import pytest

from tests.support.desktop import Window, virtual_desktop
from tests.support.waiting import until


@pytest.mark.skipif(sys.platform != "linux", reason="It needs Xvfb.")
def test_the_window_follows_its_server_to_another_port_without_a_traceback(app):
    id = app.chat('%%tool Bash {"command": "touch a"}')
    app.wait(id, "waiting")
    with virtual_desktop() as desktop, socket.create_server(("127.0.0.1", 0)) as taken:
        window = Window(desktop, app)
        window.wait_for_title("(1)")
        (app.home.run / "port").write_text(str(taken.getsockname()[1]))
        app.kill()
        until(lambda: desktop.title().startswith("main"))
        assert f":{taken.getsockname()[1]}" not in app.client.url
        window.close()
