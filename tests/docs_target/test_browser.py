"""The page in Chromium."""

import os
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from support import ORDERS, Built, spec_data

CONTRAST = """() => {
  const light = (colour) => colour.match(/\\d+/g).slice(0, 3)
    .reduce((sum, part, i) => sum + [0.2126, 0.7152, 0.0722][i] * (part / 255) ** 2.2, 0.05);
  const page = light(getComputedStyle(document.body).backgroundColor);
  const inks = ["p", "a", "dt"]
    .map((tag) => light(getComputedStyle(document.querySelector(tag)).color));
  return [page > 0.5, Math.min(...inks.map((ink) => Math.max(ink / page, page / ink)))];
}"""


@pytest.fixture(scope="module")
def browser():
    program = (
        os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    )
    if not program:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("no Chromium: put `chromium` on PATH, or its path in CHROMIUM")
    with sync_playwright() as playwright:
        quiet = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """A page with 500 codes, one of them long and one hostile."""
    spec = spec_data(ORDERS)
    hostile = '"><img src=x onerror="alert(1)"></script>'
    spec["errors"] |= {f"FILLER_{n}": {"category": "other"} for n in range(493)}
    spec["errors"]["LONG" * 30] = {"category": "other", "details": {"x" * 120: {"required": True}}}
    spec["errors"][hostile] = {"category": "other", "description": hostile}
    built = Built(tmp_path_factory.mktemp("page"), spec, ["docs"])
    return (built.out / "docs" / "index.html").as_uri()


@pytest.fixture
def visit(browser, address):
    """Opens the page. Afterwards it must have asked for nothing else, and raised nothing."""
    events = []

    def open_page(fragment="", **options):
        page = contexts.enter_context(browser.new_context(**options)).new_page()
        page.on("request", lambda each: each.url.startswith(address) or events.append(each.url))
        for name in ("pageerror", "console", "dialog"):
            page.on(name, lambda each: events.append(each))
        page.goto(address + fragment)
        return page

    with ExitStack() as contexts:
        yield open_page
    assert events == []


def shown(page):
    return page.locator("article:not([hidden]) h3")


def test_the_catalog_is_filtered_and_opened_by_keyboard(visit):
    page = visit()
    for _ in range(page.locator("nav a").count()):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    expect(page.locator("output")).to_have_text("500 of 500 shown")
    page.keyboard.type("refund")
    expect(shown(page)).to_have_count(4)
    page.keyboard.press("Tab")
    page.keyboard.type("bus")
    expect(shown(page)).to_have_text(["REFUND_OVER_CAP"])
    expect(page.locator("#code-RATE_LIMITED")).to_be_hidden()
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#code-REFUND_OVER_CAP pre").first).to_be_visible()

    page.locator('td a[href="#code-UNKNOWN_COLUMN"]').click()
    expect(page.locator("#code-UNKNOWN_COLUMN")).to_be_in_viewport()


def test_it_works_without_javascript(visit):
    page = visit("#code-FILLER_400", java_script_enabled=False)
    assert 0 <= page.locator("#code-FILLER_400").bounding_box()["y"] + 1 < 100
    assert shown(page).count() == 500
    assert page.locator("svg").is_visible() and not page.locator("#filter").is_visible()


@pytest.mark.parametrize(("scheme", "width"), [("light", 320), ("dark", 760)])
def test_it_is_readable_in_both_schemes_and_never_scrolls_sideways(visit, scheme, width):
    page = visit(color_scheme=scheme, viewport={"width": width, "height": 700})
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    is_light, contrast = page.evaluate(CONTRAST)
    assert (is_light, contrast >= 4.5) == (scheme == "light", True)
