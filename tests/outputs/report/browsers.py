"""Chromium and Firefox behind one small interface.

Playwright drives only its own build of Firefox, and Selenium would need a driver for Chromium.
"""

import json
import shutil
import time
from base64 import b64decode

import pytest

PATIENCE = 60
"""Seconds. No test waits unless it is about to fail."""
QUIET = ["gpu", "quic", "background-networking", "component-update", "sync"]
HELPERS = """() => {
    window.trouble = [];
    for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"])
        addEventListener(kind, (e) => trouble.push(String(e.message ?? e.reason ?? e.blockedURI)));
    window.all = (selector) => [...document.querySelectorAll(selector)];
    window.cy = all("#graph")[0]?._cyreg.cy;
}"""


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(
        f"no {names[0]} on PATH, so the report is not driven in that browser"
    )


def until(probe, wanted=None):
    """Wait for a probe to give what is wanted or, by default, anything true."""
    deadline = time.monotonic() + PATIENCE
    while not ((found := probe()) if wanted is None else (found := probe()) == wanted):
        assert time.monotonic() < deadline, f"{found!r} never became {wanted!r}"
        time.sleep(0.02)
    return found


class Browser:
    def open(self, path):
        self.resize(1280, 720)
        self.visit(path.as_uri())
        until(lambda: self.js("!!document.querySelector('[data-ready] .tabulator-row')"))
        self.js(f"({HELPERS})()")

    def resize(self, width, height):
        self.set_size(width, height)
        until(lambda: self.js("[innerWidth, innerHeight]"), [width, height])

    def settle(self):
        """Until the next frame has been drawn."""
        self.js("new Promise(r => requestAnimationFrame(() => requestAnimationFrame(() => r(1))))")

    def texts(self, selector):
        return self.js(f"all({json.dumps(selector)}).map((part) => part.textContent)")

    def text(self, selector):
        return " ".join(self.texts(selector))

    def box(self, selector):
        return self.js(f"all({json.dumps(selector)})[0].getBoundingClientRect().toJSON()")

    def reach(self, selector):
        """Scroll a part clear of the bar at the top."""
        self.js(f"all({json.dumps(selector)})[0].scrollIntoView({{block: 'nearest'}})")

    def complaints(self):
        return self.js("[...trouble, ...performance.getEntriesByType('resource').map(e => e.name)]")


class Chromium(Browser):
    def __init__(self, folder):
        path = program("chromium", "chromium-browser", "google-chrome")
        self.playwright = pytest.importorskip("playwright.sync_api").sync_playwright().start()
        flags = ["--no-first-run", *(f"--disable-{feature}" for feature in QUIET)]
        self.page = self.playwright.chromium.launch(executable_path=path, args=flags).new_page()
        self.page.set_default_timeout(1000 * PATIENCE)
        self.said, self.address = [], None
        self.page.on("console", lambda message: self.said.append(message.text))
        self.page.on("pageerror", lambda error: self.said.append(str(error)))
        self.page.on("request", lambda request: self.said.append(request.url))

    def close(self):
        self.playwright.stop()

    def visit(self, address):
        self.said.clear()
        self.address = address
        self.page.goto(address)

    def set_size(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})

    def js(self, expression):
        return self.page.evaluate(expression)

    def click(self, selector):
        self.reach(selector)
        self.page.locator(selector).first.click()

    def type(self, selector, text):
        self.page.fill(selector, text)
        self.page.press(selector, "End")  # Tabulator listens for keys

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()

    def download(self, selector):
        with self.page.expect_download() as download:
            self.click(selector)
        return download.value.path().read_bytes()

    def pdf(self):
        return self.page.pdf(format="A4")

    def complaints(self):
        said = [item for item in self.said if not item.startswith(("data:", "blob:", self.address))]
        return said + super().complaints()


class Firefox(Browser):
    def __init__(self, folder):
        webdriver, self.folder = pytest.importorskip("selenium.webdriver"), folder
        options = webdriver.FirefoxOptions()
        options.binary_location, options.enable_bidi = program("firefox-esr", "firefox"), True
        options.add_argument("-headless")
        for name, value in ("folderList", 2), ("dir", str(folder)), ("alwaysOpenPanel", False):
            options.set_preference(f"browser.download.{name}", value)
        self.driver = webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))
        self.actions = lambda: webdriver.ActionChains(self.driver, duration=0)
        self.keys = webdriver.Keys

    def close(self):
        self.driver.quit()

    def visit(self, address):
        self.driver.get(address)

    def set_size(self, width, height):
        size, context = {"width": width, "height": height}, self.driver.current_window_handle
        self.driver.browsing_context.set_viewport(context=context, viewport=size)

    def js(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def click(self, selector):
        self.reach(selector)
        self.driver.find_element("css selector", selector).click()

    def type(self, selector, text):
        keys, field = self.keys, self.driver.find_element("css selector", selector)
        field.send_keys(keys.CONTROL, "a")
        field.send_keys(text or keys.BACKSPACE)

    def drag(self, start, end):
        actions = self.actions()
        pointer = actions.w3c_actions.pointer_action
        pointer.move_to_location(*map(round, start)).pointer_down()
        for share in 0.5, 1:
            pointer.move_to_location(
                *(round(a + share * (b - a)) for a, b in zip(start, end, strict=True))
            )
        pointer.pointer_up()
        actions.perform()

    def download(self, selector):
        """A file is there at once, but empty until it is whole."""
        before = set(self.folder.iterdir())
        self.click(selector)

        def arrived():
            new = (file for file in set(self.folder.iterdir()) - before if file.suffix != ".part")
            return b"".join(file.read_bytes() for file in new if file.exists())

        return until(arrived)

    def pdf(self):
        return b64decode(self.driver.print_page())
