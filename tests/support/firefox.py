"""Real Firefox with the built extension, over WebDriver. It can reach nothing but this machine."""

import subprocess
from contextlib import contextmanager, suppress

import httpx

from claimstream import browser_extension
from claimstream.downloads import conda_forge
from tests.support.chromium import browser_path
from tests.support.site import free_port
from tests.support.waiting import PATIENCE, until

GECKODRIVER = "0.37"
PREFERENCES = {
    "network.dns.forceResolve": "127.0.0.1",
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


@contextmanager
def firefox(folder):
    options = {"binary": browser_path("firefox-esr", "firefox"), "args": ["-headless"]}
    prefix = conda_forge.install(f"geckodriver-{GECKODRIVER}", f"geckodriver={GECKODRIVER}")
    port = free_port()
    command = [prefix / "bin/geckodriver", "--port", port, "--websocket-port", free_port()]
    command += ["--profile-root", folder, "--allow-system-access"]
    with (
        (folder / "geckodriver.log").open("w") as log,
        subprocess.Popen(list(map(str, command)), stdout=log, stderr=log) as driver,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=PATIENCE, trust_env=False) as web,
    ):
        browser = Firefox(web)
        try:
            browser.start(options | {"prefs": PREFERENCES})
            yield browser
        finally:
            with suppress(httpx.TransportError):
                web.delete(browser.session)
            driver.terminate()


class Firefox:
    def __init__(self, web):
        self._web = web
        self.session = "/session"

    def start(self, options):
        def listening():
            with suppress(httpx.TransportError):
                return self._web.get("/status").is_success

        until(listening, "geckodriver")
        started = self.call("", capabilities={"alwaysMatch": {"moz:firefoxOptions": options}})
        self.session += f"/{started['sessionId']}"
        archive = str(browser_extension.archive("firefox"))
        self.id = self.call("/moz/addon/install", path=archive, temporary=True)

    def call(self, command, /, **body):
        reply = self._web.post(self.session + command, json=body)
        assert reply.is_success, reply.text
        return reply.json()["value"]

    def get(self, command):
        return self._web.get(self.session + command).json()["value"]

    def run(self, script, *arguments, where="content"):
        """`where` is "chrome" for Firefox's own window."""
        self.call("/moz/context", context=where)
        try:
            return self.call("/execute/sync", script=script, args=arguments)
        finally:
            self.call("/moz/context", context="content")
