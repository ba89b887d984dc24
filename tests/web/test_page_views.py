"""The page in real Chromium: history, the log, settings, translation and notifications."""

import io
import json
from gettext import GNUTranslations

from babel.messages import Catalog, mofile
from playwright.sync_api import expect

from inbox import answers
from inbox.models import Reply
from settings import file
from settings.product import ASSETS
from tests.harness.inbox import question_titled
from tests.harness.waiting import until
from tests.web.browsing import box, row, shown
from tests.web.harness import HttpAgent
from web.assets import catalogue_module


def test_history_is_paged_and_searched(tab, served, store):
    agent = HttpAgent(served)
    for number in range(35):
        call = agent.ask(f"Step {number}.", project_directory=f"/p/{'shop' if number % 5 else 'docs'}")
        reply = Reply("改用缓存" if number == 3 else "Fine")
        answers.answer(store, question_titled(store, f"Step {number}.").id, reply, "terminal")
        call.text()
    tab.get_by_text("Search history").click()
    expect(tab.locator(".exchange")).to_have_count(30)
    tab.get_by_text("Show more").click()
    expect(tab.locator(".exchange")).to_have_count(35)
    tab.get_by_label("Project").select_option(label="docs")
    expect(tab.locator(".exchange")).to_have_count(7)
    tab.get_by_label("Project").select_option(label="All projects")
    tab.get_by_placeholder("Search history").fill("缓")
    expect(tab.locator(".exchange")).to_have_count(1)
    tab.locator(".exchange").click()
    shown(tab, "Step 3.")
    expect(tab.locator(".said")).to_contain_text("改用缓存")
    assert until(lambda: tab.evaluate("[...CSS.highlights.get('found')].map(String)")) == ["缓"]
    tab.get_by_text("Search history").click()
    tab.get_by_label("Up to this day").fill("2001-01-01")
    expect(tab.get_by_text("Nothing found.")).to_be_visible()


def test_the_log_is_filtered(tab, served):
    HttpAgent(served).ask("").text()
    tab.get_by_role("link", name="Log").click()
    expect(tab.locator(".log")).to_contain_text("serving at")
    tab.get_by_label("Level").select_option("warning")
    expect(tab.locator(".log .entry .text")).to_contain_text(["a call failed"])
    expect(tab.locator(".log")).not_to_contain_text("serving at")
    tab.get_by_placeholder("Search the log").fill("no such words")
    expect(tab.locator(".log")).to_have_text("Nothing found.")


def test_themes_are_the_windows_and_follow_the_system_or_the_setting(tab):
    def has_theme(name):
        colour = json.loads((ASSETS / "themes" / f"{name}.json").read_text())["window"]
        expect(tab.locator("html")).to_have_css("background-color", f"rgb{tuple(bytes.fromhex(colour[1:]))}")

    has_theme("light")
    tab.emulate_media(color_scheme="dark")
    has_theme("dark")
    tab.get_by_role("link", name="Settings").click()
    tab.get_by_label("Theme").select_option("light")
    has_theme("light")
    assert file.current().window.theme == "light"


def test_another_language_comes_with_its_catalogue_and_keeps_the_draft(tab, served):
    catalogue, compiled = Catalog("zh_CN"), io.BytesIO()
    catalogue.add("Send", "发送")
    catalogue.add(("{count} earlier exchange", "{count} earlier exchanges"), ("此前 {count} 次",))
    mofile.write_mo(compiled, catalogue)
    module = catalogue_module("zh_CN", GNUTranslations(io.BytesIO(compiled.getvalue())))
    agent = HttpAgent(served)
    for title in ("First", "Second", "Third", "Fourth"):
        agent.ask(title)
        row(tab, title).click()
        shown(tab, title)
    box(tab).fill("Half")
    tab.route("**/catalogue.js", lambda route: route.fulfill(body=module, content_type="text/javascript"))
    served.http.patch("/api/appearance", json={"language": "zh_CN"}).raise_for_status()
    expect(tab.locator(".send")).to_contain_text("发送")
    expect(tab.locator(".thread .earlier")).to_have_text("此前 1 条问答")
    expect(tab.locator("html")).to_have_attribute("lang", "zh-CN")
    expect(box(tab)).to_have_value("Half")
    assert 'language = "zh_CN"' in served.http.get("/static/catalogue.js").text


def test_a_question_notifies_when_the_page_has_no_focus(tab, served):
    file.put(("window", "sound"), True)
    tab.locator("body").click()
    # Headless Chromium has no desktop to notify, and always has the focus.
    tab.evaluate("""() => {
        document.hasFocus = () => false;
        window.Notification = class { static permission = "granted"; close() {}
            constructor(title, {body}) { window.notified = [title, body]; } };
    }""")
    HttpAgent(served, "codex").ask("Deploy?", project_directory="/p/shop")
    shown(tab, "Deploy?")
    assert tab.evaluate("window.notified") == ["shop · Codex", "Deploy?"]


def test_hidden_tabs_leave_the_browsers_connections_free(open_tab, served):
    tab, hidden = open_tab(), []
    for _ in range(7):
        tab.evaluate("Object.defineProperty(document, 'hidden', {value: true})")  # headless tabs are all visible
        hidden.append(tab)
        tab = open_tab(beside=tab)
    call = HttpAgent(served).ask("Still live?")
    shown(tab, "Still live?")
    tab.goto("about:blank")
    assert until(lambda: any(each.title() == "(1) Handraise" for each in hidden))
    assert not call.done()
