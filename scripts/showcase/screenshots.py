"""Takes the pictures in docs/images from the scratch shop, in Chromium."""

from playwright.sync_api import expect, sync_playwright

from scripts.showcase.shop import shop
from tests.e2e.screen import Screen
from tests.support.app import ROOT
from tests.support.ui import launch_chromium

IMAGES = ROOT / "docs/images"

with shop() as app, sync_playwright() as playwright:
    browser = launch_chromium(playwright)
    page = browser.new_page(viewport={"width": 1440, "height": 900}, color_scheme="dark")
    page.goto(f"{app.client.url}/#link={app.call('client.link')['code']}")
    screen = Screen(page)

    def take(name, part=page):
        page.mouse.move(720, 890)
        page.wait_for_timeout(1000)  # Highlighting and counts come a moment after the text.
        part.screenshot(path=IMAGES / f"{name}.png", animations="disabled")
        print(IMAGES / f"{name}.png")

    expect(screen.panel).to_contain_text("popleft")
    take("window")

    page.emulate_media(color_scheme="light")
    screen.tab("Changes").click()
    expect(screen.main).to_contain_text("popleft")
    expect(screen.main).to_contain_text("keeps trying")
    take("changes")

    screen.button("New task", screen.sidebar).click()
    screen.dialog.get_by_label("Prompt").fill("Let customers reset their password by email.")
    take("new-task", screen.dialog)
    page.keyboard.press("Escape")

    screen.go_to("docs/setup")
    screen.button("Merge", screen.main).click()
    expect(screen.dialog).to_contain_text("README.md")
    take("merge", screen.dialog)
    page.keyboard.press("Escape")

    page.emulate_media(color_scheme="dark")
    screen.button("Tasks", screen.sidebar).click()
    take("board")
