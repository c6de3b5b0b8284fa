import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.audio.synthetic import encode, vowel
from tests.browser.actions import API_KEY, DESKTOP
from tests.servers import serving

PATIENCE_MS = 30_000
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--use-fake-device-for-media-stream",
]


@pytest.fixture(scope="package")
def microphone(tmp_path_factory):
    """The file that the browser plays as its microphone. It is read at each recording's start."""
    path = tmp_path_factory.mktemp("microphone") / "voice.wav"
    path.write_bytes(encode(vowel()))
    return path


@pytest.fixture(scope="package")
def browser(microphone):
    program = shutil.which("chromium")
    if not program:
        pytest.skip("needs a browser: put `chromium` on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        flags = [*FLAGS, f"--use-file-for-fake-audio-capture={microphone}"]
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture(scope="package")
def tab(browser):
    """One tab for all the tests: opening another costs more than most of them do."""
    tab = browser.new_page()
    tab.set_default_timeout(PATIENCE_MS)
    # The first listener turns interception on, and a key pressed just after it could come first.
    tab.on("filechooser", lambda _: None)
    return tab


@pytest.fixture
def dialogs():
    """The kind of each dialog that the browser has shown. All are accepted."""
    return []


@pytest.fixture
def visit(tab, dialogs):
    """Opens a site. No script may fail, break the policy, or ask anything of another address."""
    sites, addresses, faults, messages = [], [], [], []
    listeners = {
        "pageerror": lambda error: faults.append(error.stack),
        "console": lambda message: messages.append(message.text),
        "dialog": lambda dialog: (dialogs.append(dialog.type), dialog.accept()),
        "request": lambda request: addresses.append(request.url),
    }

    def open_site(site, path="/", *, scheme="light", viewport=DESKTOP):
        sites.append(site)
        tab.emulate_media(color_scheme=scheme)
        tab.set_viewport_size(viewport)
        tab.goto("about:blank")  # or a change of the fragment alone would load nothing
        tab.goto(site + path)
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_site
    tab.context.set_offline(False)
    tab.goto("about:blank")
    storage = tab.context.new_cdp_session(tab)
    for site in sites:
        storage.send("Storage.clearDataForOrigin", {"origin": site, "storageTypes": "indexeddb"})
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    tab.unroute_all()
    tab.context.clear_permissions()
    assert faults == []
    assert [each for each in messages if "Content Security Policy" in each] == []
    assert [
        each for each in addresses if not each.startswith((*sites, "blob:", "data:", "about:"))
    ] == []


@pytest.fixture
def page(visit, server):
    page = visit(server.url)
    expect(page.locator("#workspace")).to_be_visible()
    return page


@pytest.fixture(scope="package")
def clinic_server(browser, clinic_folder):
    """A service with a clinic's own model, behind an API key."""
    with serving("--models", clinic_folder, api_key=API_KEY) as running:
        running.client.headers["Authorization"] = f"Bearer {API_KEY}"
        yield running
