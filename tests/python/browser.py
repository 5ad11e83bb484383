"""Real Chromium, with no network."""

import shutil
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        # No name resolves, so nothing but loopback can be reached.
        yield playwright.chromium.launch(
            executable_path=program, args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        )


@pytest.fixture
def browse(chromium):
    """Opens a file or an address. Any complaint of the page, and any request to elsewhere, fails the test."""
    faults, contexts = [], []

    def open_page(place):
        is_file = not str(place).startswith("http:")
        url = Path(place).absolute().as_uri() if is_file else place
        contexts.append(chromium.new_context(offline=is_file, viewport={"width": 1500, "height": 1000}))
        page = contexts[-1].new_page()
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
        page.goto(url)
        page.evaluate("window.drawn")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


def marks(page, figure, name):
    """What a chart has drawn: each item's pixels, turned back into values by the chart's own axes, and its tip."""
    return page.evaluate(
        """([figure, name]) => {
          const view = figures.get(figure).view;
          const back = (axis, pixel) => { try { return view.scale(axis).invert(pixel); } catch { return pixel; } };
          return view.scenegraph().root.items[0].items.find(mark => mark.name === name).items.map(item => ({
            x: back('x', item.x), x2: back('x', item.x2), y: back('y', item.y), pixel: [item.x, item.y],
            tip: typeof item.tooltip === 'function' ? item.tooltip() : item.tooltip,
            fill: item.fill, value: item.datum.value, role: item.datum.role}));
        }""",
        [figure, name],
    )


def point_at(page, figure, x, y):
    canvas = page.locator(f"#{figure} canvas")
    canvas.scroll_into_view_if_needed()
    box = canvas.bounding_box()
    left, top = page.evaluate("name => figures.get(name).view.origin()", figure)
    padding = page.evaluate("name => figures.get(name).view.padding()", figure)
    left, top = left + padding["left"], top + padding["top"]
    page.mouse.move(box["x"] + left + x, box["y"] + top + y)


HOSTILE = "</script><img src=x onerror=alert(1)>\"'$(id)"


def assert_is_text(page):
    assert page.evaluate("document.querySelectorAll('img, iframe').length") == 0
    assert page.evaluate("document.scripts.length") == 3
