"""Supervision in the real widgets, with a real server."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QInputMethodEvent
from PySide6.QtWidgets import QApplication, QLabel, QMenu

from feedback_ui.supervision.checks_dialog import ChecksDialog
from inbox import questions
from supervisor import policy
from tests.harness.inbox import question_titled
from tests.harness.waiting import until
from tests.supervision.rig import configure, have_ended, python, set_checks


@pytest.fixture
def bar(stage, unseen):
    return stage.area.supervision


def sees(stage, condition):
    """The doorbell is the application's, so here the window is told to look."""
    stage.qtbot.waitUntil(lambda: stage.window.refresh() or bool(condition()), timeout=30_000)


def click(stage, widget):
    assert widget.isVisible()
    stage.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)


@pytest.mark.parametrize(
    "sign",
    [
        lambda stage: stage.type("W"),
        lambda stage: stage.press("Left"),
        lambda stage: stage.press("Ctrl+U"),
        lambda stage: click(stage, stage.view.viewport()),
        lambda stage: click(stage, stage.area.supervision.stop),
        lambda stage: QApplication.sendEvent(stage.box, QInputMethodEvent("ni", [])),
    ],
    ids=["letter", "arrow", "shortcut", "click", "button", "input method"],
)
def test_any_sign_of_the_person_stops_every_countdown(stage, bar, reviewer, connect, store, sign):
    configure(mode="semi", countdown=600)
    agent = connect()
    agent.ask("First")
    agent.ask("Second")
    sees(stage, lambda: len(store.rounds.under_way()) == 2 and "The reviewer answers in" in bar.sentence.text)
    stage.ready()
    sign(stage)
    assert not store.rounds.under_way()
    sees(stage, lambda: bar.sentence.text == "This question waits for you")
    assert until(lambda: not store.db.value("SELECT 1 FROM rounds WHERE stage != ''"))


def test_on_return_the_person_sees_what_was_decided(stage, bar, reviewer, connect):
    configure(mode="auto")
    call = connect().ask("The cart is finished")
    review = reviewer.next()
    stage.window.refresh()
    assert not stage.window.isVisible()
    review.say("continue", "Test <b>rounding</b>")
    call.result(30)
    stage.window.open_inbox()
    assert bar.decisions.summary.text == "1 answer was given in your absence"
    click(stage, bar.decisions.fold)
    assert [label.text() for label in bar.decisions.findChildren(QLabel)] == ["Test <b>rounding</b>"]
    click(stage, bar.decisions.accept)
    assert not bar.decisions.isVisible()


def test_a_suggestion_joins_the_draft_of_its_own_question_and_is_not_sent(stage, bar, reviewer, store):
    first, second = stage.ask("First"), stage.ask("Second")
    stage.ready()
    stage.type("Mine")
    click(stage, bar.ask)
    review = reviewer.next()
    stage.window.browse(second.question)
    with stage.qtbot.assertNotEmitted(bar.offered):
        review.say("continue", "Add a test")
        assert have_ended(review.pids)
        stage.window.refresh()
    stage.window.browse(first.question)
    sees(stage, lambda: stage.box.text() == "Mine\nAdd a test")
    assert not store.drafts.get(second.question).text and stage.result(first) is None


def test_a_failed_suggestion_says_why(stage, bar):
    configure(command=python("raise SystemExit('Not signed in')"))
    stage.ask("Report")
    click(stage, bar.ask)
    sees(stage, lambda: "Not signed in" in stage.area.problem.text)
    assert bar.ask.isEnabled() and not stage.box.text()


def test_the_mode_is_switched_for_the_project(stage, bar, reviewer, connect, project, store):
    connect().ask("Report")
    sees(stage, bar.mode.isVisible)
    click(stage, bar.mode)
    menu = bar.findChild(QMenu)
    stage.qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(menu.actions()[1]).center())
    sees(stage, lambda: "The reviewer answers in" in bar.sentence.text)
    assert policy.of(str(project)).mode == "semi" and not question_titled(store, "Report").touched_at


def test_with_nothing_set_up_the_mode_is_in_the_menu(stage, bar):
    stage.ask("Report")
    stage.ready()
    stage.press("F10")
    (modes,) = (menu for menu in stage.window.findChildren(QMenu) if menu.title() == "Who answers")
    modes.actions()[2].trigger()
    modes.parent().close()
    assert bar.isVisible() and bar.sentence.text == "No reviewer is set, so questions wait for you"


def test_a_check_streams_stops_and_is_attached(stage, bar, project, store):
    slow = python("import os, time; print(os.getpid()); time.sleep(300)")
    set_checks(project, tests={"command": slow, "when": "button"})
    call = stage.ask("Report")
    (check,) = bar.checks
    click(stage, check.run)
    sees(stage, check.output.text)
    assert check.output.isVisible() and check.run.label == "Stop"
    click(stage, check.run)
    assert have_ended([pid := int(check.output.text())])
    sees(stage, check.attach.isVisible)
    click(stage, check.attach)
    sees(stage, lambda: store.drafts.get(call.question).text.endswith(f"): stopped.\n```\n{pid}\n```"))


def test_checks_are_set_up_in_a_dialog(stage, bar, project):
    stage.ask("Report")
    assert bar.isHidden()
    bar.set_up_checks()
    dialog = stage.window.findChild(ChecksDialog)
    dialog.fields[0].command.setText("npm test && npm run lint")
    click(stage, dialog.save)
    assert "No shell" in dialog.problem.text and not policy.of(str(project)).checks
    dialog.fields[0].command.setText("npm test -- 'a b'")
    click(stage, dialog.save)
    assert [check.command for check in policy.of(str(project)).checks] == [("npm", "test", "--", "a b")]
    assert bar.checks[0].isVisible()


def test_a_low_window_keeps_the_reply_on_screen(stage, bar, reviewer, project, store):
    set_checks(project, **{f"check {number}": "pass" for number in range(12)})
    questions.hand_to_person(store, stage.ask("Report\n\n" * 50, predefined_options=["A", "B"]).question, "Yours")
    stage.window.resize(683, 344)
    send = stage.area.composer.send
    sees(stage, lambda: bar.verticalScrollBar().maximum() and bar.geometry().bottom() < stage.area.composer.y())
    assert stage.window.height() == 344 and send.mapTo(stage.window, QPoint(0, send.height())).y() <= 344


def test_on_a_real_desktop_a_key_stops_the_countdown_and_absence_does_not(desktop, reviewer, connect, store):
    configure(mode="semi", countdown=600)
    agent = connect()
    call = agent.ask("First")
    desktop.wait_for_window()
    until(lambda: store.rounds.under_way())
    desktop.press("Left")  # it leaves no draft
    assert until(lambda: question_titled(store, "First").touched_at) and not store.rounds.under_way()
    desktop.type("Mine")
    until(lambda: call.done() or desktop.press("ctrl+Return"), pause=0.1)
    assert call.text() == "[answered]\nText:\nMine"
    until(lambda: not desktop.windows())

    configure(countdown=1)
    call = agent.ask("Second")
    desktop.wait_for_window()
    reviewer.next().say("continue", "Go on")
    assert call.text().startswith("[automatic]") and until(lambda: not desktop.windows())
