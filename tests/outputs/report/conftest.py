import pytest

from tests.outputs.report.browsers import Chromium, Firefox


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    """Starts each browser when a test first needs it."""
    browsers = {}

    def start(name):
        if name not in browsers:
            kind = {"chromium": Chromium, "firefox": Firefox}[name]
            browsers[name] = kind(tmp_path_factory.mktemp("downloads"))
        return browsers[name]

    yield start
    for browser in browsers.values():
        browser.close()


@pytest.fixture(
    params=[
        pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in ("chromium", "firefox")
    ]
)
def page(request, started):
    """A browser. Its page may neither fail nor ask for anything."""
    yield (browser := started(request.param))
    assert browser.complaints() == []
