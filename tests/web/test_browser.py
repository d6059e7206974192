"""The demonstration in headless Chromium, against a real `hps serve`."""

import re
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright
from showing import MARKUP, Guesser, photograph

import hps
from hps.web import create_app
from hps.web.app import _listener

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on the PATH")
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def address():
    command = [sys.executable, "-m", "hps", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 0


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])


@contextmanager
def visit(browser, address, width=1440, height=900, **options):
    """The page, which must raise no error, break no policy and load nothing from elsewhere."""
    page, faults = browser.new_page(viewport={"width": width, "height": height}, **options), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda r: r.url.startswith((address, "data:")) or faults.append(r.url))
    page.goto(address)
    expect(page.locator("#sentence")).to_have_text("There is a cyan object in the middle.")
    yield page
    page.close()
    assert not faults


def say(page, utterance):
    page.get_by_label("Your question or statement").fill(utterance)
    page.keyboard.press("Enter")
    expect(page.locator("#sentence")).to_have_text(utterance)
    return page.locator("#log .agent").last.inner_text()


def expect_lit(page, *numbers):
    expect(page.locator("#stage.lit #badges span")).to_have_text([f"#{n}" for n in numbers])


def veil_at(page, thing):
    """How dark the picture is drawn over an object of its true scene, from 0 to 255."""
    column, row, _ = thing["pixel_coords"]
    script = """(veil, [x, y]) =>
        veil.getContext("2d").getImageData(x * veil.width, y * veil.height, 1, 1).data[3]"""
    return page.locator("#veil").evaluate(script, [column / 480, row / 320])


def test_the_papers_dialogue_its_networks_and_its_memory(browser, address, samples):
    things = {thing["shape"]: thing for thing in samples[0][1]["objects"]}
    with visit(browser, address) as page:
        page.get_by_role("button", name="Got it").click()
        page.get_by_role("button", name="What is its shape?").click()
        expect(page.locator("#log .agent").last).to_contain_text("cylinder")
        assert "large" in say(page, "And its size?")
        assert "Yes" in say(page, "Is there an object to its left?")
        assert "3" in say(page, "How many other objects are in the image?")

        page.locator("#log .agent").nth(1).click()
        expect(page.locator("#step .odds li").first).to_have_text("cylinder>99%")
        expect(page.locator("#words")).to_contain_text("cylinder")
        page.get_by_role("button", name="Before").click()
        expect(page.locator("#graph .after:visible")).to_have_count(0)
        for name in ("get-memory", "get-last-topic", "get-context", "find-in-context"):
            page.get_by_role("button", name="Next step").click()
            expect(page.locator("#step code")).to_have_text(name)
        expect(page.locator("#step .kind")).to_have_text("subsymbolic")
        expect(page.locator("#graph .card.waiting")).to_have_count(2)
        expect_lit(page, 1)
        assert veil_at(page, things["cylinder"]) < 10 < 100 < veil_at(page, things["sphere"])
        page.get_by_role("button", name="Step 3: get-context").hover()
        expect_lit(page, 0, 1, 2, 3)
        assert veil_at(page, things["sphere"]) < 10
        page.get_by_role("button", name="Play").click()
        expect(page.locator("#step code")).to_have_text("query")

        page.keyboard.press("Escape")
        for turn, said in enumerate((["cyan"], ["cyan", "cylinder"]), 1):
            page.get_by_role("tab", name=f"Turn {turn}").click()
            expect(page.locator(".thing .values > *")).to_have_text(said)
        page.get_by_role("tab", name="Turn 5: count").click()
        page.locator(".thing.earlier").hover()
        expect_lit(page, 1)

        page.get_by_role("button", name="Undo turn").click()
        expect(page.get_by_role("tab")).to_have_count(4)
        page.reload()
        expect(page.locator("#log .agent")).to_have_count(4)
        expect(page.locator("#intro")).to_be_hidden()


def test_uploading_picking_and_exporting(browser, address, samples):
    path, record = samples[5]
    with visit(browser, address) as page:
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Upload", exact=True).click()
        chooser.value.set_files(path)
        expect(page.locator("#sentence")).not_to_contain_text("cyan")
        assert str(len(record["objects"])) in say(page, "How many things are there?")

        file = {"name": "dog.png", "mimeType": "image/png", "buffer": photograph()}
        page.locator("#file").set_input_files(file)
        expect(page.get_by_role("alert")).to_contain_text("not a CLEVR-like scene")
        say(page, MARKUP)
        expect(page.locator("#log .user")).to_have_text(["How many things are there?", MARKUP])
        with page.expect_download() as download:
            page.get_by_role("link", name="Export").click()
        assert "How many things are there?" in download.value.path().read_text(encoding="utf-8")

        page.get_by_role("button", name="Pick a sample").click()
        page.get_by_role("button", name="Sample 0").click()
        expect(page.locator("#log .agent")).to_have_text(["There is a cyan object in the middle."])


def test_by_keyboard_on_a_phone(browser, address):
    with visit(browser, address, 360, 740, is_mobile=True, has_touch=True) as page:

        def tab_to(selector):
            for _ in range(30):
                page.keyboard.press("Tab")
                if page.locator(f"{selector}:focus").count():
                    return
            pytest.fail(f"the keyboard does not reach {selector}")

        tab_to("#suggestions button")
        page.keyboard.press("Enter")
        expect(page.locator("#sentence")).to_have_text("What is its shape?")
        expect(page.locator("#suggestions button").first).to_be_focused()
        tab_to("#graph .card")
        page.keyboard.press("ArrowUp")
        expect(page.locator("#step code")).to_have_text("unique")
        tab_to("[role=tab]")
        page.keyboard.press("ArrowLeft")
        expect(page.locator("#entry code")).to_have_text("observation")
        expect_lit(page, 1)
        expect(page.locator("#picture")).to_be_in_viewport(ratio=0.99)
        say(page, "W" * 300)
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_guess_is_marked_as_one(browser):
    app = create_app(hps.Agent(freeform=Guesser()))
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    with _listener("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with visit(browser, f"http://127.0.0.1:{listener.getsockname()[1]}/") as page:
                file = {"name": "dog.png", "mimeType": "image/png", "buffer": photograph()}
                page.locator("#file").set_input_files(file)
                expect(page.locator("#log")).to_contain_text("guess")
                assert "a guess by guesser, not reasoned" in say(page, MARKUP)
                expect(page.locator("#graph")).to_contain_text(MARKUP)
                expect(page.locator("#controls")).to_be_hidden()
        finally:
            server.should_exit = True
            thread.join()
