import json
import os
import shutil
import threading
from contextlib import contextmanager
from datetime import datetime

import httpx
import polars as pl
import pytest
import uvicorn
from playwright.sync_api import sync_playwright

import tagsense
from tagsense.server.running import listen

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
MARKUP = '</script><!--<script><img src=x onerror=alert(1)> & "so" $policy \x1b'


@pytest.fixture(scope="session")
def personal(tmp_path_factory):
    """Invented posts that are full of people, ids and markup, read from a folder named after a person."""
    texts = [
        f"Rain on the Lime Quay {MARKUP} #storm",
        "Thanks @quiet_zebrafinch for the soup at Lime Quay #storm #soup",
        "Ask @quiet_zebrafinch or odile.q@example.org about lentils #soup",
        "Lentils again, says marlo_v92 https://example.org/marlo_v92/status/7100000000000000004 #soup",
        "Wind all night @nuthatch@birds.example #gale #Été",
        "Nothing dated here #gale #constructor #__proto__",
    ]
    posts = {
        "id": [str(7100000000000000001 + number) for number in range(6)],
        "author": ["marlo_v92", "pembertonia", "marlo_v92", "pembertonia", "marlo_v92", "pembertonia"],
        "created_at": [datetime(2026, 3, day) for day in (1, 1, 3, 3, 4)] + [None],
        "text": texts,
    }
    path = tmp_path_factory.mktemp("pembertonia") / "marlo_v92.parquet"
    pl.DataFrame(posts).write_parquet(path)
    return tagsense.analyze(path, kb="posts", lang="en")


@pytest.fixture(scope="session")
def private(tmp_path_factory):
    """Invented Mastodon statuses, two of them not public, by an account that tags its own handle."""
    statuses = [
        ("public", "Soup at Lime Quay, call +44 20 7946 0958 or zoé.peña@correo.example #soup #QuillonArt"),
        ("public", "More soup at Lime Quay #soup #lunch"),
        ("private", "Followers only: my Zoster Biopsy came back #soup #biopsyday"),
        ("private", "Tell nobody of the Zoster Biopsy #soup #biopsyday"),
    ]
    records = [
        {
            "id": str(number),
            "created_at": f"2026-03-0{number}T12:00:00Z",
            "visibility": visibility,
            "account": {"acct": "quillonart@birds.example", "username": "quillonart", "id": "1"},
            "uri": f"https://birds.example/{number}",
            "url": f"https://birds.example/@quillonart/{number}",
            "content": f"<p>{text}</p>",
            "reblog": None,
            "tags": [],
        }
        for number, (visibility, text) in enumerate(statuses, 1)
    ]
    path = tmp_path_factory.mktemp("private") / "statuses.json"
    path.write_text(json.dumps(records), encoding="utf-8")
    return tagsense.analyze(path, kb="posts", lang="en")


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def serving():
    """`with serving(app) as client:` runs an app on a free loopback port."""

    @contextmanager
    def serve(app):
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off"))
        with listen("127.0.0.1", 0) as listener:
            address = f"http://127.0.0.1:{listener.getsockname()[1]}"
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            try:
                with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
                    yield client
            finally:
                server.should_exit = True
                thread.join()

    return serve


@pytest.fixture(scope="module")
def browser():
    """The Chromium on the PATH. CI must have one."""
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None and not os.environ.get("CI"):
        pytest.skip("no Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Open an address. The test fails on any console error, dialog, or request that leaves its site."""
    faults, contexts = [], []

    def open_page(address, **options):
        contexts.append(browser.new_context(reduced_motion="reduce", **options))
        home = address.partition("#")[0].removesuffix("docs")
        page = contexts[-1].new_page()

        def check(route):
            if route.request.url.startswith(home):
                return route.continue_()
            faults.append(route.request.url)
            return route.abort()

        page.route("**/*", check)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
