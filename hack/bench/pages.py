"""Each feature in Chromium, from the click or the address until its content shows."""

import json
import sys
from typing import Any
from urllib.parse import quote

from borrowed import found
from interfaces import SEARCH
from place import Place
from readings import EXPORT, Question

ANSWERED = ".answer[data-phase=ready] .summary"


def first(browser: Any, expression: str) -> Any:
    """Its first true value. The page itself looks, far more often than `Browser.wait` does."""
    look = f"const look = () => {{ const value = {expression}; value ? done(value) : setTimeout(look, 5); }}"
    return browser.evaluate(f"new Promise(done => {{ {look}; look(); }})")


def see(browser: Any, selector: str, text: str = "") -> None:
    first(browser, f"{found(selector, text)}.length")


def type_in(browser: Any, question: Question) -> None:
    browser.click(".modes button", "SQL" if question.program else "Question")
    browser.type("[name=sql]" if question.program else "[name=question]", question.program or question.text)


def submit(browser: Any, question: Question) -> str:
    """Gives the selector of the answer's card. The thread may hold the same question from before."""
    cards = found(".thread .answer:not([data-timed])", question.program or question.text)
    browser.evaluate("document.querySelector('.composer form').requestSubmit()")
    settled = f"{cards}.find(card => ['ready', 'stalled'].includes(card.dataset.phase))"
    take = "card => card && [card.dataset.timed = card.dataset.question, card.dataset.phase, card.innerText]"
    name, phase, text = first(browser, f"({take})({settled})")
    if phase != "ready":
        sys.exit(text)
    return f'[data-question="{name}"]'


def through_page(place: Place) -> None:
    browser, home = place.browser, f"http://{place.client.address}/#/{place.namespace}"
    token = json.dumps({"token": place.client.headers["Authorization"].removeprefix("Bearer ")})
    request = json.dumps({"method": "POST", "headers": {"Content-Type": "application/json"}, "body": token})
    browser.emulate()
    browser.visit(home)
    if not browser.evaluate(f"fetch('/api/v1/session', {request}).then(reply => reply.ok)"):
        sys.exit("the token was not accepted")

    with place.timing("Fetching the list"):
        browser.visit(home)
        see(browser, ".row", place.modelled)
    with place.timing("Upload"):
        browser.choose_file("button", "Choose a file", place.table.file)
        name = first(browser, "location.hash.split('/')[2]")
    with place.timing("Report"):
        see(browser, ".state", "Ready")
        see(browser, ANSWERED)
    for feature, (path, selector) in {
        "Fetching the findings": (f"/{name}", ".answer .plot"),
        "Fetching the profile": (f"/{name}/data", ".table tbody th"),
        "Search": (f"?q={quote(f'{SEARCH} {place.dataset}')}", ".results .row"),
    }.items():
        with place.timing(feature):
            browser.visit(home + path)
            see(browser, selector)
    with place.timing("Fetching the report"):
        browser.visit(f"http://{place.client.address}{place.client.prefix}/datasets/{name}/report/latest/report.html")
        browser.see("h1")

    browser.visit(f"{home}/{name}/ask")
    type_in(browser, EXPORT)
    with place.timing("The whole table as CSV"):
        browser.download(f"{submit(browser, EXPORT)} a", "Download CSV", place.folder / "download")
    shown = name
    for feature, dataset, question, _ in place.questions(name):
        # The page takes no other program. With a model, each question follows on from the last.
        if question.language in ("", "sql"):
            if dataset != shown:
                browser.visit(f"{home}/{(shown := dataset)}/ask")
            type_in(browser, question)
            with place.timing(feature):
                submit(browser, question)
    with place.timing("Fetching an answer"):
        browser.visit(f"{home}/{name}/ask")
        see(browser, f".thread {ANSWERED}")
