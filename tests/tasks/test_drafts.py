"""A draft whose reply was lost is sent again."""

import base64
from concurrent.futures import ThreadPoolExecutor

from tests.support.repos import git, make_repo


def test_a_draft_starts_one_task_even_at_once_or_after_a_restart(app):
    project_id = app.project()["id"]

    def start(draft_key):
        return app.call("task.start", project_id=project_id, prompt="Hi", draft_key=draft_key)["id"]

    with ThreadPoolExecutor() as pool:
        [first] = set(pool.map(start, ["a", "a"]))
    app.wait(first)
    app.stop()
    assert start("a") == first
    assert len(app.items(first, "prompt")) == 1
    assert len(git(app.repo, "worktree", "list").splitlines()) == 2
    assert start("b") != first


def test_a_first_chat_starts_once_and_needs_no_words_beside_an_attachment(app):
    file = app.call("attachment.add", name="a.txt", content=base64.b64encode(b"walrus").decode())
    first, again = (app.chat(attachments=[file["id"]], draft_key="a") for _ in range(2))
    assert first == again
    app.wait(first)
    assert "walrus" in app.last_request()


def test_a_draft_that_is_sent_to_another_project_or_agent_starts_there(app):
    shop, blog = app.project()["id"], app.project(make_repo(app.folder / "blog", {"a": "1"}))["id"]
    places = [{"project_id": shop}, {"project_id": blog}, {"project_id": shop, "agent": "claude"}]
    started = [app.call("task.start", prompt="Hi", draft_key="a", **place) for place in places]
    assert [(each["project_id"], each["kind"]) for each in started] == [
        (shop, "chat"),
        (blog, "chat"),
        (shop, "terminal"),
    ]
