"""Someone who uses the built extension, and its real side panel, in Chromium."""

import os
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from claimstream import browser_extension
from tests.support.chromium import ARGUMENTS, chromium_path
from tests.support.waiting import PATIENCE, until

HIGHLIGHTS = """() => Object.fromEntries([...CSS.highlights]
    .filter(([name]) => name != "claimstream-revealed")
    .map(([name, ranges]) => [name.split("-")[1],
                              [...ranges].map(one => one.toString().replace(/\\s+/g, " "))]))"""
SELECT = """element => getSelection().selectAllChildren(element)"""


@contextmanager
def reading(folder, address, **options):
    """The profile stays in the folder, so a second call is the same browser, opened again."""
    extension, _ = browser_extension.write(folder)
    # Playwright otherwise overlooks a side panel.
    os.environ["PW_CHROMIUM_ATTACH_TO_OTHER"] = "1"
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            folder / "profile",
            executable_path=chromium_path(),
            args=[
                *ARGUMENTS,
                f"--load-extension={extension}",
                "--enable-unsafe-extension-debugging",
                "--window-size=1280,1000",
            ],
            ignore_default_args=["--disable-extensions"],
            no_viewport=True,
            **options,
        )
        context.set_default_timeout(PATIENCE * 1000)
        try:
            yield Reader(context, str(address))
        finally:
            context.close()


def of_verdicts(highlights):
    """Without the words at fault, which are marked inside a refuted claim."""
    return {label: texts for label, texts in highlights.items() if label != "fault"}


class Reader:
    def __init__(self, context, address):
        self.context = context
        self.errors = []
        context.on("weberror", lambda failure: self.errors.append(failure))
        self.browser = context.browser.new_browser_cdp_session()
        self.id = self.worker.url.split("/")[2]
        self.options = self._page("options.html")
        self.use_server(address)
        self.tab = context.new_page()

    @property
    def worker(self):
        return self.until(lambda: self.context.service_workers, "the worker")[-1]

    @property
    def panel(self):
        return self._page("panel.html")

    def _page(self, name):
        def found():
            return [page for page in self.context.pages if page.url.endswith(f"{self.id}/{name}")]

        return self.until(found, name)[0]

    def until(self, probe, what):
        def fresh():
            # Playwright takes in events only during a call.
            self.browser.send("Browser.getVersion")
            return probe()

        return until(fresh, what)

    def use_server(self, address, token=""):
        self.options.get_by_label("Address").fill(address)
        self.options.get_by_label("Token").fill(token)
        self.options.get_by_role("button", name="Save").click()
        saved = {"address": address.rstrip("/"), "token": token}
        self.until(lambda: saved.items() <= self.stored().get("settings", {}).items(), "saving")

    def stored(self):
        return self.options.evaluate("chrome.storage.local.get(null)")

    def entries(self):
        found = [value for key, value in self.stored().items() if key.startswith("entry:")]
        return sorted(found, key=lambda entry: entry["askedAt"])

    def visit(self, url, **options):
        """Open a page and click the toolbar button, which is what gives access to it."""
        self.tab.goto(url.replace("127.0.0.1", "news.test"), **options)
        self.click_toolbar()

    def click_toolbar(self):
        self.tab.bring_to_front()
        tabs = self.browser.send("Target.getTargets", {"filter": [{"type": "tab"}]})["targetInfos"]
        # By its site, since a page may be rewriting its own address.
        site = "/".join(self.tab.url.split("/")[:3])
        (target,) = [tab["targetId"] for tab in tabs if tab["url"].startswith(site)]
        self.browser.send("Extensions.triggerAction", {"id": self.id, "targetId": target})

    def press(self, name):
        self.panel.get_by_role("button", name=name, exact=True).first.click()

    def see(self, text):
        expect(self.panel.get_by_text(text).first).to_be_visible()

    def card(self, text):
        return self.panel.locator(".claim").filter(has=self.panel.locator("h3", has_text=text))

    def select(self, selector):
        self.tab.locator(selector).evaluate(SELECT)

    def fire(self, event, argument):
        """No browser lets a test use its menus or shortcuts, so call what they would."""
        self.worker.evaluate(
            """async ([name, argument]) => {
                const [tab] = await chrome.tabs.query({active: true, lastFocusedWindow: true});
                name.split(".").reduce((api, part) => api[part], chrome).dispatch(argument, tab);
            }""",
            [event, argument],
        )

    def highlights(self):
        return self.tab.evaluate(HIGHLIGHTS)

    def see_highlights(self, **wanted):
        self.until(lambda: of_verdicts(self.highlights()) == wanted, f"the highlights {wanted}")

    def badge(self):
        return self.options.evaluate(
            """chrome.tabs.query({active: true, lastFocusedWindow: true})
                   .then(([tab]) => chrome.action.getBadgeText({tabId: tab.id}))"""
        )

    def see_badge(self, text):
        self.until(lambda: self.badge() == text, f"the badge {text!r}")

    def stop_worker(self):
        session = self.context.new_cdp_session(self.options)
        session.send("ServiceWorker.enable")
        session.send("ServiceWorker.stopAllWorkers")
        session.detach()
