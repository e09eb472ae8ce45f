"""Headless Chromium, for pages on disk only. It has no way to the network."""

import contextlib
import os
import shutil
import tempfile

from selenium import webdriver

FLAGS = (
    "--headless=new",
    "--no-sandbox",  # containers seldom allow its namespaces, and the pages are our own
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--hide-scrollbars",
    "--no-first-run",
    "--no-pings",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-breakpad",
    "--disable-extensions",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
)


class Browser(webdriver.Chrome):
    def show(self, path, width=1280, height=800, scheme="light"):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        theme = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        self.execute_cdp_cmd("Emulation.setEmulatedMedia", theme)
        self.get(path.as_uri())

    def one(self, selector, within=None):
        return (within or self).find_element("css selector", selector)

    def all(self, selector, within=None):
        return (within or self).find_elements("css selector", selector)

    def panel(self, title):
        """The chart or table of this title, scrolled into view."""
        panel = self.find_element("xpath", f'//figure[figcaption/h3="{title}"]')
        self.execute_script("arguments[0].scrollIntoView({block: 'center'})", panel)
        return panel

    def complaints(self):
        """What the console has got since the last call."""
        return [entry["message"] for entry in self.get_log("browser")]


@contextlib.contextmanager
def chromium():
    # With both programs named, Selenium looks for nothing and downloads nothing.
    os.environ.update(SE_OFFLINE="true", SE_AVOID_STATS="true")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    driver = shutil.which("chromedriver")
    assert program and driver, "chromium and chromium-driver are needed: run scripts/setup test"
    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with tempfile.TemporaryDirectory() as profile:
        for flag in (*FLAGS, f"--user-data-dir={profile}"):
            options.add_argument(flag)
        with Browser(options=options, service=webdriver.ChromeService(driver)) as browser:
            yield browser
