"""New task suggests Sandboxed mode, and asks for the network where the agent cannot."""

import pytest
from playwright.sync_api import expect

from tests.support.chat_agents import installed


@pytest.fixture
def gemini(app):
    with installed(app, "gemini"):
        yield


def test_it_is_suggested_and_codex_is_given_the_network(app, sandboxed, gemini, page, open_ui):
    project_id = app.project()["id"]
    screen = open_ui()
    screen.run("New task")
    dialog = screen.dialog
    expect(screen.button("Permission mode: Ask first", dialog)).to_be_visible()
    dialog.get_by_role("button", name="Agent:").click()
    expect(page.get_by_role("menuitemradio", name="Gemini").first).to_be_visible()
    page.get_by_role("menuitemradio", name="Codex").first.click()
    screen.button("Use Sandboxed", dialog).click()
    expect(dialog).to_contain_text("Codex cannot install packages")
    dialog.get_by_label("Prompt").fill("Hello")
    screen.button("Start task").click()
    expect(screen.button("Permission mode: Sandboxed")).to_be_visible()
    expect(dialog).to_be_hidden()
    expect(page.get_by_text("echo: Hello").first).to_be_visible()

    with page.expect_response("**/config.set"):
        page.get_by_label("Allow the whole network").check()
    assert app.call("config.get", key="project.sandboxNetwork", project_id=project_id)["value"]

    screen.run("Continue with another agent")
    expect(dialog).to_contain_text("Claude")
    expect(dialog).not_to_contain_text("Gemini")
