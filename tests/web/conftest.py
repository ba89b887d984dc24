import io

import pytest
from PIL import Image

from tests.web.harness import Served, chromium


@pytest.fixture
def served(home):
    """With no display, so a call waits only while a page is open."""
    with Served() as running:
        yield running


@pytest.fixture
def attended(unseen):
    """With a stand-in for the window, so calls wait."""
    with Served() as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    """Not for the whole run: Playwright keeps an event loop going, beside which no other can start."""
    with chromium() as launched:
        yield launched


@pytest.fixture
def open_tab(browser, served):
    """Opens the page, signed in and connected. An error in its scripts fails the test."""
    from playwright.sync_api import expect

    expect.set_options(timeout=20_000)
    contexts, errors = [], []

    def open_page(*, beside=None, link=None, **options):
        if not beside:
            contexts.append(browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options))
        tab = (beside.context if beside else contexts[-1]).new_page()
        tab.on("pageerror", lambda error: errors.append(error.message))
        tab.on("console", lambda line: "Content Security" in line.text and errors.append(line.text))
        tab.goto(link or served.link)
        tab.locator("main header").wait_for()
        return tab

    yield open_page
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def tab(open_tab):
    return open_tab()


@pytest.fixture
def png():
    encoded = io.BytesIO()
    Image.new("RGB", (64, 48), (200, 30, 60)).save(encoded, "PNG")
    return encoded.getvalue()
