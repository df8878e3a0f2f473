import os
import re
import shutil
import socket
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect, sync_playwright

from tests.support import need
from tests.support.site import PASSWORD

expect.set_options(timeout=180_000)
DESKTOP, PHONE = {"width": 1200, "height": 800}, {"width": 375, "height": 740}
GRAVE_FINDINGS = """async () => {
  const isMild = ({ impact }) => impact === "minor" || impact === "moderate";
  const rules = Object.fromEntries(
    axe._audit.rules.filter(isMild).map(({ id }) => [id, { enabled: false }])
  );
  const { violations } = await axe.run({ rules, reporter: "no-passes" });
  return violations.filter((each) => !isMild(each)).map((each) => [each.id, each.nodes[0].html]);
}"""


class Visitor:
    """One person's browser. Set SCREENSHOTS to a folder to keep a picture of each page."""

    def __init__(self, browser, url):
        self.url, self.complaints, self.other_sites = url, [], []
        # Without a graphics card, a spinner that turns takes most of a core.
        context = browser.new_context(viewport=DESKTOP, base_url=url, reduced_motion="reduce")
        self.page = page = context.new_page()
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.on("console", self._hear)
        page.on(
            "request",
            lambda request: (
                request.url.startswith((url, "data:", *self.other_sites))
                or self.complaints.append(request.url)
            ),
        )
        page.on("dialog", lambda dialog: dialog.accept())

    def _hear(self, message):
        # Chromium reports the status of a refused form, which is the right answer, as an error.
        is_refusal = "status of 4" in message.text and message.location["url"] == self.page.url
        # A page that keeps itself up to date is still asking when its test stops the site.
        is_after_the_end = "net::ERR_" in message.text and not self._site_is_up()
        if message.type == "error" and not (is_refusal or is_after_the_end):
            self.complaints.append(message.text)

    def _site_is_up(self):
        address = urlsplit(self.url)
        if not address.port:  # a file
            return True
        with socket.socket() as probe:
            return probe.connect_ex((address.hostname, address.port)) == 0

    def click(self, name, role=None):
        kinds = self.page.get_by_role("link", name=name).or_(
            self.page.get_by_role("button", name=name)
        )
        (self.page.get_by_role(role, name=name) if role else kinds).first.click()

    def fill(self, fields):
        for label, value in fields.items():
            field = self.page.get_by_label(label, exact=True)
            is_list = field.evaluate("field => field.tagName") == "SELECT"
            field.select_option(value) if is_list else field.fill(value)

    def sees(self, text):
        expect(self.page.locator("main")).to_contain_text(text)

    def log_in(self, name, at=None):
        """On the way to the page `at`, or with the form that is open."""
        if at:
            self.page.goto(f"/login?next={at}")
        self.fill({"User name": name, "Password": PASSWORD})
        self.click("Log in", "button")
        self.page.wait_for_url(lambda url: urlsplit(url).path != "/login")

    def join(self, link, name):
        self.page.goto(link)
        self.fill({"User name": name, "Password": PASSWORD})
        self.click("Make the account")
        self.sees(f"Welcome, {name}")

    def upload(self, name, content, file_name="bot.py"):
        self.fill({"Bot's name": name})
        content = content.encode() if isinstance(content, str) else content
        file = {"name": file_name, "mimeType": "text/plain", "buffer": content}
        self.page.get_by_label("File", exact=True).set_input_files(file)
        self.click("Upload", "button")

    def inspect(self, name):
        """In light at a desk, and in dark on a phone."""
        page = self.page
        page.wait_for_load_state()  # a click returns before the next page has its styles
        for look, size in (("dark", PHONE), ("light", DESKTOP)):
            page.emulate_media(color_scheme=look)
            page.set_viewport_size(size)
            assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], (
                f"{name} is too wide"
            )
            if not page.evaluate("'axe' in window"):
                page.evaluate(AXE_SCRIPT)
            assert not page.evaluate(GRAVE_FINDINGS), name
            if folder := os.environ.get("SCREENSHOTS"):
                page.screenshot(path=Path(folder, f"{name}-{look}.png"), full_page=True)


def is_our_turn(page):
    expect(page.locator("#prompt")).to_have_text(re.compile("Your turn|win"))
    return "Your turn" in page.locator("#prompt").inner_text()


@pytest.fixture(scope="module")
def browser():
    found = map(shutil.which, ("chromium-headless-shell", "chromium", "google-chrome"))
    program = need(next(filter(None, found), None), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    visitors = []

    def open_browser(url):
        visitors.append(Visitor(browser, url))
        return visitors[-1]

    yield open_browser
    for visitor in visitors:
        visitor.page.context.close()
    assert [complaint for visitor in visitors for complaint in visitor.complaints] == []
