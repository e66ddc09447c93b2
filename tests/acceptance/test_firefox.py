"""The extension's builds, and one check in real Firefox."""

import zipfile

from claimstream import browser_extension
from claimstream.gateway import pages
from tests.support.feeds import page
from tests.support.firefox import firefox
from tests.support.memory import BRIDGE, FALSE
from tests.support.reader import HIGHLIGHTS, of_verdicts
from tests.support.waiting import until
from web import tasks

SAVE_ADDRESS = """
    const input = document.querySelector("form input");
    if (!input) return false;
    input.value = arguments[0];
    input.dispatchEvent(new Event("input"));
    return true;"""
SHORTCUT = """document.querySelector('key[key="K"][modifiers="alt,shift"]').doCommand()"""


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_what_is_shipped_is_built_from_this_source_and_passes_mozillas_lint(tmp_path):
    tasks.build(tmp_path, tmp_path)
    for name in ("desk.js", "desk.css"):
        same = (tmp_path / name).read_bytes() == (pages.FOLDER / name).read_bytes()
        assert same, "run ./run build"
    for browser in ("chrome", "firefox"):
        same = contents(tmp_path / f"{browser}.zip") == contents(browser_extension.archive(browser))
        assert same, "run ./run build"
    zipfile.ZipFile(tmp_path / "firefox.zip").extractall(tmp_path / "firefox")
    tasks.node("web-ext", "lint", "--source-dir", tmp_path / "firefox")


def test_the_command_writes_what_each_browser_loads(installation):
    result = installation.run("extension", "here")
    written = installation.folder / "here"
    assert str(written / "chrome") in result.stdout
    assert "service_worker" in (written / "chrome/manifest.json").read_text()
    assert b"sidebar_action" in contents(written / "firefox.zip")["manifest.json"]


def test_an_article_is_checked_and_revised_in_firefox(installation, site, tmp_path):
    server = installation.serve()
    url = site.put("/story", page(FALSE), **{"Content-Type": "text/html"})
    with firefox(tmp_path) as browser:

        def open_options():
            browser.call("/window", handle=browser.get("/window/handles")[-1])
            return browser.get("/url").endswith("options.html")

        def see(**wanted):
            until(
                lambda: of_verdicts(browser.run(f"return ({HIGHLIGHTS})()")) == wanted, f"{wanted}"
            )

        until(open_options, "the options")
        until(lambda: browser.run(SAVE_ADDRESS, str(server.client.base_url)), "the form")
        (save,) = browser.call("/element", using="css selector", value="form button").values()
        browser.call(f"/element/{save}/click")
        until(lambda: "Connected" in browser.run("return document.body.innerText"), "the stream")

        browser.call("/window", handle=browser.call("/window/new", type="tab")["handle"])
        browser.call("/url", url=url.replace("127.0.0.1", "news.test"))
        browser.run(SHORTCUT, where="chrome")
        see(unverified=[FALSE])
        assert browser.run("return SidebarController.isOpen", where="chrome")
        (tmp_path / "bridge.txt").write_text(BRIDGE.text)
        installation.json("ingest", "bridge.txt")
        see(refuted=[FALSE])
