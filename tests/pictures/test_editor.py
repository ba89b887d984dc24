"""The editor as a person uses it, and the files that come of it."""

from dataclasses import replace

import pytest
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QInputMethodEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QWidget

from content import images
from content.picture import discard
from feedback_ui.annotate import flatten
from feedback_ui.annotate.editor import Editor, edit
from feedback_ui.annotate.marks import Mark
from feedback_ui.pixels import to_pillow
from feedback_ui.theme import theme
from settings import paths
from tests.pictures.scenes import BLACK, RED, chart, colours, opened, same

Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton
CTRL, SHIFT, PLAIN = (getattr(Qt.KeyboardModifier, f"{name}Modifier") for name in ("Control", "Shift", "No"))


class Person:
    """At an open editor. Places are in the picture's pixels."""

    def __init__(self, qtbot, parent, picture):
        self.qtbot, self.saved, self.closings = qtbot, [], []
        edit(parent, picture, self.saved.append, lambda: self.closings.append(True))
        self.editor = next(each for each in parent.findChildren(Editor) if each.isVisible())
        self.canvas = self.editor.canvas
        qtbot.waitUntil(lambda: self.editor.isActiveWindow() and "Opening" not in self.hint)

    @property
    def hint(self):
        return self.editor.findChild(QLabel).text()

    def press(self, *keys, held=PLAIN):
        for key in keys:
            self.qtbot.keyClick(QApplication.focusWidget(), key, held)

    def drag(self, *places):
        first, *rest = (self.canvas.to_widget.map(QPointF(*place)).toPoint() for place in places)
        self.qtbot.mousePress(self.canvas.viewport(), LEFT, pos=first)
        for position in rest:
            self.qtbot.mouseMove(self.canvas.viewport(), position)
        self.qtbot.mouseRelease(self.canvas.viewport(), LEFT, pos=[first, *rest][-1])

    def write(self, tool, place, words):
        self.press(tool)
        self.drag(place)
        QApplication.focusWidget().insert(words)

    def click(self, name):
        buttons = self.editor.findChildren(QAbstractButton)
        self.qtbot.mouseClick(next(each for each in buttons if each.accessibleName().startswith(name)), LEFT)

    def finish(self):
        self.click("Done")
        return self.result()

    def result(self):
        assert self.closings == [True]
        return flatten.drawn(self.saved[-1]) if self.saved else None


@pytest.fixture
def editing(qtbot):
    theme.apply()
    parent = QWidget()
    qtbot.addWidget(parent)
    parent.show()
    return lambda picture: Person(qtbot, parent, picture)


@pytest.fixture
def blank():
    return images.attach(Image.new("RGB", (600, 400), "white"), "blank")


def pixels(picture):
    return opened(picture.paths[0].read_bytes())


def ink(picture):
    return pixels(picture).convert("L").point(lambda value: value < 250).getbbox()


def test_looking_changes_nothing(editing, blank):
    person = editing(blank)
    person.drag((100, 100))
    person.drag((100, 100), (101, 101))
    person.write("t", (50, 50), "  ")
    person.press(Key.Key_Return, "r")
    person.drag((100, 100), (300, 100))  # it covers nothing
    assert person.finish() is None


@pytest.mark.parametrize("tool", "bapr")
def test_each_shape_lands_where_it_was_dragged(editing, blank, tool):
    person = editing(blank)
    person.press(tool)
    person.drag((400, 300), (250, 200), (100, 100))
    assert ink(person.finish()) == pytest.approx((100, 100, 400, 300), abs=3)


def test_undo_and_redo(editing, blank):
    person = editing(blank)
    person.drag((10, 10), (50, 50))
    person.drag((100, 100), (200, 200))
    person.drag((300, 300), (350, 350))
    person.press("z", "z", held=CTRL)
    person.click("Redo")
    assert ink(person.finish()) == pytest.approx((10, 10, 200, 200), abs=2)


def test_marks_stay_editable_over_the_same_original(editing):
    first = images.attach(chart(600, 400), "chart")
    person = editing(first)
    person.press("r")
    person.drag((100, 100), (200, 200))
    person.press("c")
    person.drag((50, 60), (450, 360))
    second = person.finish()
    assert (second.original, pixels(second).size) == (first.original, (400, 300))
    assert colours(pixels(second).crop((50, 40, 150, 140))) == {BLACK}

    person = editing(second)
    person.press("v")
    person.drag((150, 150), (250, 250))
    person.press(Key.Key_Delete)
    person.drag((450, 360), (500, 380))  # the crop's corner
    assert same(pixels(person.finish()), chart(600, 400).crop((50, 60, 500, 380)))


def test_pins_are_renumbered_and_no_comment_is_lost(editing, blank):
    person = editing(blank)
    for x, words in ((100, "gone"), (200, "<b>中文</b> & 🔧"), (500, "far")):
        person.write("n", (x, 100), words)
        person.press(Key.Key_Return)
    person.write("n", (200, 100), "!")
    person.click("Select")
    person.drag((100, 100))
    person.press(Key.Key_Delete, "c")
    person.drag((20, 20), (300, 300))
    assert person.finish().pins == ("<b>中文</b> & 🔧!", "(outside the cropped image) far")


@pytest.mark.parametrize(
    "words", ["a few words", "x" * 150, "很长的中文句子" * 12], ids=["short", "one word", "Chinese"]
)
def test_text_at_an_edge_is_whole(editing, blank, words):
    person = editing(blank)
    person.write("t", (595, 395), words)
    picture = person.finish()
    left, top, right, bottom = ink(picture)
    assert left > 0
    assert colours(pixels(picture).crop((right - 4, top + 5, right - 1, bottom - 5))) == {RED}
    assert (255, 255, 255) in colours(pixels(picture).crop((left + 5, top + 5, right - 5, bottom - 5)))


@pytest.mark.parametrize("leave", ["escape", "close"])
def test_closing_keeps_even_a_half_typed_comment(editing, blank, leave):
    person = editing(blank)
    person.write("n", (100, 100), "half")
    if leave == "close":
        person.editor.close()
    else:
        person.press(Key.Key_Escape, Key.Key_Escape)
    assert person.result().pins == ("half",)


def test_changes_can_be_discarded(editing, blank):
    person = editing(blank)
    person.drag((10, 10), (50, 50))
    person.click("Discard")
    assert ink(person.result()) is None


def test_enter_and_escape_wait_for_the_input_method(editing, blank):
    person = editing(blank)
    person.write("n", (100, 100), "")
    field, chosen = QApplication.focusWidget(), QInputMethodEvent()
    QApplication.sendEvent(field, QInputMethodEvent("zhong", []))
    person.press(Key.Key_Return, Key.Key_Escape)
    assert field.hasFocus()
    chosen.setCommitString("中")
    QApplication.sendEvent(field, chosen)
    assert person.finish().pins == ("中",)


def test_with_the_keyboard_alone(editing, blank):
    person = editing(blank)
    assert all(button.accessibleName() for button in person.editor.findChildren(QAbstractButton))
    person.press("r", Key.Key_Space, *[Key.Key_Right] * 3, Key.Key_Down)
    person.press(Key.Key_Down, held=SHIFT)
    person.press(Key.Key_Space, Key.Key_Return)
    assert ink(person.result()) == (300, 200, 336, 213)


def test_the_end_of_a_very_long_page_is_shown_pixel_for_pixel_and_redacted(editing):
    page = chart(300, 40_000)
    person = editing(images.attach(page, "page"))
    person.press("1", held=CTRL)
    person.canvas.reveal(QPointF(0, 40_000))
    corner = person.canvas.to_widget.map(QPointF(0, 39_800)).toPoint()
    shown = to_pillow(person.canvas.viewport().grab().toImage())
    assert same(
        shown.crop((*corner.toTuple(), corner.x() + 300, corner.y() + 200)), page.crop((0, 39_800, 300, 40_000))
    )
    person.press("r")
    person.drag((0, 39_800), (300, 40_000))
    whole = images.joined(person.finish())
    assert colours(whole.crop((0, whole.height - 140, whole.width, whole.height))) == {BLACK}


def test_a_mark_made_while_zoomed_lands_on_its_pixels(editing, blank):
    person = editing(blank)
    person.press("+", "+", "+", "r")
    assert person.canvas.magnification > 3
    person.drag((280.5, 180.5), (320.5, 220.5))
    assert ink(person.finish()) == (280, 180, 321, 221)


def test_a_picture_without_its_original_is_edited_from_its_tiles(editing):
    page = chart(400, 4000)
    sent = replace(images.attach(page, "page"), pins=("old",)).sealed()
    assert same(images.joined(sent), page)
    person = editing(sent)
    person.write("n", (100, 100), "new")
    again = person.finish()
    assert again.pins == ("old", "new")
    person = editing(again)
    person.drag((10, 10), (50, 50))
    assert person.finish().pins == ("old", "new")


def test_a_picture_whose_files_are_gone_says_so(editing, blank):
    discard(blank)
    person = editing(blank)
    assert blank.files[0] in person.hint
    person.drag((10, 10), (50, 50))
    assert person.finish() is None


@pytest.mark.parametrize("size", [(900, 700), (3841, 2161), (1700, 9000)], ids=["as it is", "scaled", "tiles"])
def test_no_byte_of_the_files_depends_on_what_is_redacted(qapp, size):
    theme.apply()
    width, height = size
    hidden = (301, 103, width - 207, height - 301)
    marks = (
        Mark("redact", ((hidden[2] - 0.3, hidden[3] - 0.6), (hidden[0] + 0.7, hidden[1] + 0.4))),
        Mark("crop", ((11, 13), (width - 5, height - 7))),
    )
    files = []
    for secret in ("white", "magenta"):
        image = Image.new("RGB", size, "grey")
        image.paste(secret, hidden)
        files.append([path.read_bytes() for path in flatten.annotated("x", image, marks, "kept").paths])
    assert files[0] == files[1]
    assert len(list(paths.data_dir("images").iterdir())) == 2 * len(files[0])


def test_a_capture_stores_nothing_outside_its_region(qapp):
    screen = chart(800, 600)
    picture = flatten.region("x", screen, (Mark("crop", ((100, 100), (300, 200))),))
    assert same(opened(picture.original_path.read_bytes()), screen.crop((100, 100, 300, 200)))
