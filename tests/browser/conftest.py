import os
import shutil

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
"""Found now, since each test runs with an emptied PATH."""
TOOLS = os.environ.get("PATH", "")


@pytest.fixture
def page(project, home):
    """A tab on the dashboard. A script error or a breach of the page's policy fails the test."""
    from playwright.sync_api import expect, sync_playwright

    from plan_council.ui.web.server import serving

    assert CHROMIUM, "These tests need chromium on PATH."
    expect.set_options(timeout=30_000)
    errors = []
    with serving(0, {}) as server, sync_playwright() as playwright:
        # Debian starts Chromium from a shell script, which needs the usual tools.
        browser = playwright.chromium.launch(executable_path=CHROMIUM, env={"PATH": TOOLS, "HOME": str(home)})
        tab = browser.new_page(base_url=server.url, viewport={"width": 1280, "height": 800})
        tab.on("pageerror", errors.append)
        tab.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
        tab.goto(server.single_use_url)
        yield tab
        browser.close()
    assert errors == []
