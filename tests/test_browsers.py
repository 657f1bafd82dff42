"""A smoke test of the page to play on and of the report, in WebKit and Firefox. The other page tests use Chromium."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

PUZZLE = "# 4\\ 11\\ 16\\\n\\13 . 5 .\n\\18 . . .\n"
CONFIG = "raw: .\nprocessed: out\ncollections:\n  grids: {kind: kakuro, files: puzzle.txt}\n"
SECONDS = 60
FIREFOX_PREFERENCES = {
    "marionette.port": 0,  # any free port, which Firefox writes to a file in the profile
    "network.dns.disabled": True,  # with the next three, no traffic in the background
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


class Marionette:
    """Passes Selenium's commands to Firefox's own remote protocol, because Debian has no geckodriver.

    A message is its length in bytes, a colon, and JSON.
    """

    def __init__(self, stream):
        self.stream = stream
        self.receive()  # the greeting

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or pytest.fail("Firefox has quit"), b":"))
        return json.loads(self.stream.read(int(length)))

    def execute(self, command, parameters):
        name = {
            "newSession": "NewSession",
            "get": "Navigate",
            "refresh": "Refresh",
            "findElements": "FindElements",
            "clickElement": "ElementClick",
            "getElementText": "GetElementText",
            "getElementRect": "GetElementRect",
            "getElementValueOfCssProperty": "GetElementCSSValue",
            "actions": "PerformActions",
        }[command]
        message = json.dumps([0, 0, f"WebDriver:{name}", {} if command == "newSession" else parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        *_, error, result = self.receive()
        assert error is None, error
        return result if isinstance(result, dict) and "value" in result else {"value": result}


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is absent")


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@pytest.fixture
def firefox(tmp_path):
    profile = tmp_path / "profile"
    profile.mkdir()
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in FIREFOX_PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = program("firefox-esr"), "--headless", "--marionette", "--no-remote", "--profile", profile
    with running(*command, env=os.environ | {"HOME": str(tmp_path)}):
        port_file = profile / "MarionetteActivePort"
        port = WebDriverWait(port_file, SECONDS).until(lambda file: file.exists() and file.read_text())
        with socket.create_connection(("127.0.0.1", int(port)), SECONDS) as link, link.makefile("rwb") as stream:
            yield webdriver.Remote(Marionette(stream), options=webdriver.FirefoxOptions())


@pytest.fixture
def webkit(tmp_path):
    """WebKitGTK cannot run headless, so it gets a virtual display."""
    path = program("WebKitWebDriver")
    with running(program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", stdout=subprocess.PIPE, text=True) as display:
        environment = os.environ | {"DISPLAY": f":{display.stdout.readline().strip()}", "HOME": str(tmp_path)}
        with webdriver.WebKitGTK(service=webdriver.WebKitGTKService(path, env=environment)) as driver:
            yield driver


@pytest.mark.parametrize("name", ["webkit", "firefox"])
def test_both_pages_work(name, request, mill, tmp_path):
    browser = request.getfixturevalue(name)
    (tmp_path / "puzzle.txt").write_text(PUZZLE)
    (tmp_path / "config.yaml").write_text(CONFIG)
    for command in "kakuro convert puzzle.txt --out play.html", "run", "report --out report.html":
        assert mill(*command.split()).returncode == 0

    def find(selector):
        return WebDriverWait(browser, SECONDS).until(lambda _: browser.find_elements(By.CSS_SELECTOR, selector))

    def click(*selectors):
        for selector in selectors:
            find(selector)[0].click()

    browser.get((tmp_path / "play.html").as_uri())
    click("dialog[open] #close")
    white, black = find("[data-cell]")[-1], find("td.black")[0]
    assert white.rect["width"] == pytest.approx(white.rect["height"], abs=2)
    assert white.rect["width"] > 30
    assert white.value_of_css_property("background-color") != black.value_of_css_property("background-color")
    click("[data-digit='1']")
    webdriver.ActionChains(browser).send_keys(webdriver.Keys.END, "7").perform()
    browser.refresh()
    assert [cell.text for cell in find("[data-cell]")] == ["1", "5", "7", "", "", ""]
    click(*["#hint"] * 9)
    assert [cell.text for cell in find("[data-cell]")] == list("157369")
    assert "Solved!" in find("#message")[0].text

    browser.get((tmp_path / "report.html").as_uri())
    click("main[aria-busy=false] .list tbody a")
    assert find("#opened svg")[0].rect["height"] > 30
    assert "solved" in find("#opened")[0].text

    # These browsers know `light-dark()`, but Safari before 17.5 would draw no grid.
    assert not any("light-dark(" in (tmp_path / page).read_text() for page in ("play.html", "report.html"))
