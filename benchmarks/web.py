"""The web server's figures. Each function starts its own `handraise serve` in the environment's HANDRAISE_HOME."""

import contextlib
import re
import statistics
import threading
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

import httpx
import psutil

from inbox.models import Status
from inbox.store import Store
from settings import file
from tests.harness.waiting import until
from tests.web.harness import HttpAgent, Served, chromium

if TYPE_CHECKING:
    from playwright.sync_api import Page

_ROUNDS = 15
_SECTION = (
    "## Tax\nI changed `total()` in cart/totals.py:42.\n\n- **one** cent\n\n```python\ntotal = sum(lines)\n```\n\n"
)

# The page notes the time itself, by the wall clock, so that driving the browser is not part of a figure.
_WATCH = """(heading) => { window.painted = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error("the question was not shown")), 20000);
    const observer = new MutationObserver(() => {
        if (document.querySelector(".message h1")?.textContent !== heading) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
    });
    observer.observe(document.querySelector("main"), {childList: true});
    addEventListener("keydown", () => (window.pressed = Date.now()), true);
}); }"""


@contextlib.contextmanager
def _serving() -> Iterator[Served]:
    """With the page as the only surface, whatever display there is."""
    before = file.current().window.surface
    file.put(("window", "surface"), "web")
    try:
        with Served("--port=0") as served:
            yield served
    finally:
        file.put(("window", "surface"), before)


@contextlib.contextmanager
def _serving_a_listener() -> Iterator[Served]:
    """The event stream is open and read, as a page would have it, so that calls wait."""

    def read() -> None:
        with contextlib.suppress(httpx.HTTPError), served.http.stream("GET", "/api/events") as events:
            for _chunk in events.iter_raw():
                connected.set()

    with _serving() as served:
        connected = threading.Event()
        threading.Thread(target=read, daemon=True).start()
        connected.wait(20)
        yield served


def page_latency() -> dict[str, float]:
    """Median milliseconds from an HTTP call to its painted question, and from Ctrl+Enter to its result."""
    figures = {}
    with _serving() as served, chromium() as browser:
        tab, agent = browser.new_page(), HttpAgent(served)
        tab.goto(served.link)
        tab.locator(".connection.online").wait_for()
        tab.evaluate("location.hash = '#idle'")  # whatever else is in this inbox
        for suffix, size in (("", 1_700), (", 100 kB", 100_000)):
            body = _SECTION * (size // len(_SECTION))
            rounds = [_round(tab, agent, f"Round {size}-{number}", body) for number in range(_ROUNDS + 1)][1:]
            for name, samples in zip(
                ("call to painted page", "Ctrl+Enter on the page to result"), zip(*rounds, strict=True), strict=True
            ):
                figures[f"{name}{suffix} (ms)"] = statistics.median(samples)
    return figures


def _round(tab: "Page", agent: HttpAgent, heading: str, body: str) -> tuple[float, float]:
    tab.evaluate(_WATCH, heading)
    asked, wall_offset = time.time(), time.time() - time.perf_counter()
    call = agent.ask(f"# {heading}\n{body}")
    painted = tab.evaluate("window.painted")
    tab.keyboard.insert_text("Go on")
    tab.locator(".loading").wait_for(state="detached")
    tab.locator(".send:enabled").wait_for()
    tab.keyboard.press("Control+Enter")
    assert call.text().endswith("Go on")
    tab.locator(".notice[data-status=delivered]").wait_for()
    return painted - asked * 1000, (call.arrived + wall_offset) * 1000 - tab.evaluate("window.pressed")


def many_calls(count: int = 100) -> dict[str, float]:
    """`count` calls of ten agents wait at once, and are answered over HTTP, the last first."""
    with _serving_a_listener() as served, Store() as store:
        agents, started = [HttpAgent(served) for _ in range(10)], time.perf_counter()
        calls = {f"Call {n}": agents[n % 10].ask(f"Call {n}", project_directory=f"/p/{n % 10}") for n in range(count)}
        waiting = _waiting(store, set(calls))
        all_waiting = time.perf_counter()
        for title, question_id in reversed(waiting.items()):
            served.http.post(f"/api/questions/{question_id}/answer", json={"reply": {"text": title}}).raise_for_status()
        got = {}
        for title, call in calls.items():
            with contextlib.suppress(ConnectionError, TimeoutError):
                if match := re.fullmatch(r"\[answered\]\nText:\n(.*)", call.text(5)):
                    got[title] = match[1]
        return {
            "HTTP calls that wait at once": count,
            "lost": count - len(got),
            "misrouted": sum(title != text for title, text in got.items()),
            "until all of them wait (ms)": (all_waiting - started) * 1000,
            "until all are answered (ms)": (time.perf_counter() - all_waiting) * 1000,
        }


def memory_of_ten_agents() -> float:
    """PSS in MB of the one process that serves ten HTTP agents, each with a question waiting. No browser is counted."""
    with _serving_a_listener() as served, Store() as store, contextlib.ExitStack() as streams:
        titles = {f"Agent {number}" for number in range(10)}
        for title in titles:
            streams.enter_context((agent := HttpAgent(served)).listening())
            agent.ask(title, project_directory=f"/p/{title}")
        waiting = _waiting(store, titles)
        server = psutil.Process(served.process.pid)
        total: int = sum(each.memory_full_info().pss for each in (server, *server.children(recursive=True)))
        for question_id in waiting.values():
            served.http.post(f"/api/questions/{question_id}/answer", json={"reply": {}, "outcome": "done"})
        return total / 1e6


def _waiting(store: Store, titles: set[str]) -> dict[str, int]:
    def find() -> dict[str, int] | None:
        listed = (each for each in store.questions.listed() if each.status is Status.WAITING)
        found = {each.title: each.id for each in listed if each.title in titles}
        return found if len(found) == len(titles) else None

    found: dict[str, int] = until(find, 40, pause=0.02)
    return found
