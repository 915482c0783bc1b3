import psutil

from tests.support.waiting import until


def test_a_set_up_command_does_not_outlive_a_server_that_is_killed(app):
    app.call("config.set", key="project.setupCommand", value="trap '' TERM; sleep 600")
    app.call("worktree.new", project_id=app.project()["id"], branch="slow")
    server = psutil.Process(app.client.address.pid)
    until(lambda: len(server.children(recursive=True)) >= 3)  # Its shell, `sleep` and the tether.
    app.kill()
    until(lambda: not app.processes())
