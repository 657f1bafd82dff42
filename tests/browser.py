"""Real Chromium, offline."""

import base64
import gzip
import json
import re
import shutil

import pytest

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
PHONE = {"viewport": {"width": 390, "height": 664}, "has_touch": True, "is_mobile": True}


def report_data(html):
    """What a report holds of its first collection, with the list as a dict of columns."""
    data = json.loads(gzip.decompress(base64.b64decode(re.search(r'gzip">([^<]*)', html)[1])))
    return data | {"columns": {column["name"]: column["values"] for column in data["columns"]}}


@pytest.fixture(scope="module")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("Chromium is absent")
    playwright.expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def visit(chromium):
    """Open a file in a new profile. A test fails if the page logs anything, shows an alert or asks for another file."""
    contexts, events = [], []

    def open_file(path, address="", **device):
        contexts.append(chromium.new_context(offline=True, **device))
        page = contexts[-1].new_page()
        for event in "console", "pageerror":
            page.on(event, lambda what: events.append(str(what)))
        page.on("dialog", lambda dialog: events.append(dialog.message) or dialog.dismiss())
        page.on("request", lambda request: request.is_navigation_request() or events.append(request.url))
        page.goto(path.as_uri() + address)
        return page

    yield open_file
    for context in contexts:
        context.close()
    assert not events, events
