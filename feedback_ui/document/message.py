"""A question's message, with the files that it names and, once it is over, its answer."""

from markdown_it.token import Token
from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QResizeEvent

from content import markdown
from content.files import Shown
from feedback_ui.document import decorations
from feedback_ui.document.builder import DocumentBuilder, Style
from feedback_ui.document.replies import write_outcome
from feedback_ui.document.thread import write_thread
from feedback_ui.document.view import DocumentView
from feedback_ui.document.writing import Place, Steps, write_code, write_markdown, write_plain
from feedback_ui.tasks import in_background
from feedback_ui.widgets.button import Button, native_keys
from feedback_ui.widgets.layout import Menu
from inbox import files, wording
from inbox.models import Comment, Exchange
from inbox.threads import Thread
from settings.i18n import _, ngettext

# A longer message is parsed on a thread, while its beginning is shown.
_AT_ONCE, _BEGINNING, _BEGINNING_LINES = 2_500, 1_200, 36
_MUTED = Place(style=Style("muted", -1))


class MessageView(DocumentView):
    commented = Signal(Comment)

    def __init__(self) -> None:
        super().__init__(_("The agent's message"))
        self.exchange: Exchange | None = None
        self.shows_source = False
        self.thread_shown: Thread | None = None
        self._thread_width = 0
        self._resized = QTimer(self, singleShot=True, interval=80)
        self._resized.timeout.connect(self._fit_bubbles)
        self._tokens: list[Token] = []
        self._is_whole = True
        self._opened: dict[int, tuple[Shown, QImage | None]] = {}
        self._file_rows: dict[int, int] = {}  # from a file's index to its block
        self._comment = Button(_("Comment"), self.comment_on_selection, "plain", hint=native_keys("Ctrl+M"))
        self._comment.setParent(self)
        self._comment.hide()
        self.selectionChanged.connect(self._comment.hide)
        self.verticalScrollBar().valueChanged.connect(self._comment.hide)
        self.followed.connect(lambda kind, target: self.toggle_file(int(target)) if kind == "file" else None)

    @property
    def is_parsing(self) -> bool:
        return self.exchange is not None and not (self._is_whole or self.shows_source)

    def show_exchange(self, exchange: Exchange, thread: Thread) -> None:
        """Show a question with what came of it, under its thread."""
        before, self.exchange, self.thread_shown = self.exchange, exchange, thread
        is_same = before is not None and (before.question.id, before.request) == (
            exchange.question.id,
            exchange.request,
        )
        if not is_same:
            text = exchange.request.message
            self._opened, self.shows_source, self._is_whole = {}, False, len(text) <= _AT_ONCE
            if not self._is_whole:
                lines = text[:_BEGINNING].split("\n")[:_BEGINNING_LINES]
                text = "\n".join(lines[:-1] if len(lines) > 3 else lines)
                QTimer.singleShot(40, self, lambda: self._parse_whole(exchange))
            self._tokens = markdown.parse(text, highlights=False)
        self._comment.hide()
        self.display(self._write_all, keep_scroll=is_same)

    def forget(self, remark: str = "") -> None:
        """Show only a remark, or nothing. That frees a large message, and leaves the next one less to do."""
        self.exchange, self._tokens, self._opened = None, [], {}
        self._comment.hide()
        self.display(lambda builder: write_plain(builder, remark, _MUTED))

    def toggle_source(self) -> None:
        self.shows_source = not self.shows_source
        self.display(self._write_all)

    def toggle_file(self, index: int) -> None:
        exchange, width = self.exchange, round((self.viewport().width() - 30) * self.devicePixelRatioF())
        if exchange is None or self._opened.pop(index, None) is not None:
            self._rewrite_files(index)
            return

        def load() -> tuple[Shown, QImage | None]:
            from feedback_ui import pixels

            shown = files.load(exchange.question, exchange.request, index)
            return shown, pixels.load_scaled(shown.picture, width, 8 * width) if shown.picture else None

        def show(loaded: tuple[Shown, QImage | None]) -> None:
            if self._shows(exchange) and index in self._opened:
                self._opened[index] = loaded
                self._rewrite_files(index)

        self._opened[index] = Shown(_("Loading…")), None
        self._rewrite_files(index)
        in_background(self, load, show, lambda cause: show((Shown(cause), None)))

    def comment_on_selection(self) -> None:
        cursor = self.textCursor()
        if not cursor.selectedText().strip():
            return
        ends = (
            self.document().findBlock(at).blockNumber() for at in (cursor.selectionStart(), cursor.selectionEnd() - 1)
        )
        lines = [decor for number in range(next(ends), next(ends) + 1) if (decor := self.builder.decor.get(number))]
        lines = [decor for decor in lines if decor.line]
        lines = [decor for decor in lines if decor.path == lines[0].path]
        # A removed line has its number in the old file, which is only of use if nothing else was chosen.
        numbers = [decor.line for decor in lines if decor.row != "removed"] or [decor.line for decor in lines]
        span = "-".join(map(str, sorted({numbers[0], numbers[-1]}))) if numbers else ""
        quote = cursor.selection().toPlainText().strip("\n")
        cursor.clearSelection()
        self.setTextCursor(cursor)
        self.commented.emit(Comment(quote, place=f"{lines[0].path}:{span}" if lines else ""))

    def fill_menu(self, menu: Menu) -> None:
        menu.add(_("Comment"), self.comment_on_selection, "Ctrl+M").setEnabled(self.textCursor().hasSelection())
        super().fill_menu(menu)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self._offer_comment()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        super().keyReleaseEvent(event)
        self._offer_comment()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._resized.start()

    def _fit_bubbles(self) -> None:
        """Write the thread again at a new width: its bubbles keep to the right edge."""
        width = self.viewport().width() - decorations.LEFT - decorations.RIGHT
        if self.exchange and self.thread_shown and self.thread_shown.turns and width != self._thread_width:
            self.rewrite()

    def _offer_comment(self) -> None:
        if self.textCursor().hasSelection():
            self._comment.adjustSize()
            caret, size = self.cursorRect(), self._comment.size()
            fits_below = caret.bottom() + 6 + size.height() < self.viewport().height()
            top = caret.bottom() + 6 if fits_below else max(0, caret.top() - 6 - size.height())
            self._comment.move(min(caret.left(), self.viewport().width() - size.width() - 10), top)
            self._comment.show()

    def _shows(self, exchange: Exchange) -> bool:
        return self.exchange is not None and self.exchange.question.id == exchange.question.id

    def _parse_whole(self, exchange: Exchange) -> None:
        def show(tokens: list[Token]) -> None:
            if self._shows(exchange):
                self._tokens, self._is_whole = tokens, True
                self.rewrite()

        def show_source(_cause: str) -> None:
            if self._shows(exchange) and not self.shows_source:
                self.toggle_source()

        if self._shows(exchange):
            in_background(self, lambda: markdown.parse(exchange.request.message), show, show_source)

    def _write_all(self, builder: DocumentBuilder) -> Steps:
        self._file_rows = {}
        if self.exchange is None:
            return
        request = self.exchange.request
        if self.thread_shown:
            self._thread_width = self.viewport().width() - decorations.LEFT - decorations.RIGHT
            when = wording.clock(self.exchange.question.asked_at)
            yield from write_thread(builder, self.thread_shown, self._thread_width, when)
            self.opening_block = builder.cursor.blockNumber()  # the message needs the room more than the thread does
        if self.shows_source:
            yield from write_plain(builder, request.message, Place(style=Style(step=-2, mono=True)))
        else:
            yield from write_markdown(builder, self._tokens)
        builder.gap(0.8)
        if not (self._is_whole or self.shows_source):
            yield from write_plain(builder, _("Loading the rest…"), _MUTED)
            return
        claim = {True: _("The agent calls the task complete."), False: _("The agent calls the task unfinished.")}
        for label, text in ((_("Task"), request.original_task), (_("Next step"), request.intention)):
            if text:
                yield from write_plain(builder, label, _MUTED.barred("border"))
                yield from write_plain(builder, text, Place().barred("border"))
                builder.gap(0.4)
        if request.task_complete is not None:
            yield from write_plain(builder, claim[request.task_complete], _MUTED)
        if count := len(request.files):
            builder.gap(1)
            yield from write_plain(
                builder, ngettext("{count} file", "{count} files", count).format(count=count), _MUTED
            )
        yield from self._write_files(builder, 0)

    def _write_files(self, builder: DocumentBuilder, start: int) -> Steps:
        assert self.exchange
        project, paths = self.exchange.question.project, self.exchange.request.files
        for index, spelled in list(enumerate(paths))[start:]:
            shown, image = self._opened.get(index, (None, None))
            name = spelled.removeprefix(f"{project}/").removeprefix(f"{project}\\") if project else spelled
            builder.gap(0.3)
            self._file_rows[index] = builder.block()
            builder.text(f"{'▾' if shown else '▸'} {name}", Style("accent"), ("file", str(index)))
            if shown:
                builder.text(f"   {shown.remark}", _MUTED.style)
            yield
            if shown and shown.code:
                yield from write_code(builder, shown.code, path=name)
            elif shown and image:
                builder.gap(0.4)
                builder.block()
                builder.image(image, 1 / self.devicePixelRatioF(), ("image", str(shown.picture)))
                builder.gap(0.6)
        yield from write_outcome(builder, self.exchange)
        if self.thread_shown and self.thread_shown.later:
            builder.block()
            builder.text(f"▸ {self.thread_shown.later}", _MUTED.style, ("later", ""))

    def _rewrite_files(self, start: int) -> None:
        """What is above stays as it is, and so does the scroll position."""
        if start in self._file_rows:
            self.builder.cut_from(self._file_rows[start])
            self._file_rows = {index: block for index, block in self._file_rows.items() if index < start}
            self.write_on(self._write_files(self.builder, start))
