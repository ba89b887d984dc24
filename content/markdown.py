"""An agent's Markdown as tokens. GitHub's dialect, changed so that no text is dropped and nothing is fetched or run.

After `parse`, a link's `href` is a web or mail address, or else the link has `meta["place"]`, a path with an optional
`:line`. Images are links. Items of numbered lists have `meta["number"]`.
"""

import functools
import re
from collections.abc import Iterator
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine, table
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token

from content import code
from content.indentation import nest_lists

_DEEPEST = 60
_WEB = re.compile(r"https?://|mailto:", re.IGNORECASE)
_PLACE = re.compile(
    r"(?<![\w./\\:@~-])((?:[A-Za-z]:)?[\w./\\@~-]{0,250}\w\.[A-Za-z]\w{0,9}:\d{1,7}(?:[-:]\d{1,7})?)\b", re.A
)
_PATH_LINK = re.compile(r"((?:[A-Za-z]:[\\/])?(?![\\/]{2})[^:#?]+)(?::(\d+)(?:[-:]\d+)?|#L(\d+)\S*)?")
_AFTER_ADDRESS = re.compile(r"[\s，。、；：！？（）「」《》]")  # Chinese puts no space after a link
_CJK = re.compile("[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")
_LITERAL = re.compile(r"__[a-z]+__(?=\.\w|\()|(?<=\w)\\(?=\.[a-z])")  # __init__.py, and the backslash of app\.venv


def is_web_address(address: str) -> bool:
    return _WEB.match(address) is not None


def code_in(token: Token) -> code.Code:
    """A code block's highlighted lines."""
    if "code" not in token.meta:
        token.meta["code"] = code.from_fence(token.content, token.info)
    found: code.Code = token.meta["code"]
    return found


def parse(text: str, *, highlights: bool = True) -> list[Token]:
    """Parse a message. Without `highlights`, each code block is highlighted only when it is written."""
    lines = nest_lists(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"))
    tokens = parser().parse("\n".join(lines))
    if any(token.level >= _DEEPEST - 1 for token in tokens):  # the parser drops what is nested deeper
        tokens = [Token("fence", "code", 0, content=text, block=True)]
    shown, lists = [], list[list[Token]]()
    for token in tokens:
        match token.type:
            case "inline":
                token.children = list(_safe_inline(token.children or []))
            case "fence" | "code_block" if highlights:
                code_in(token)
            case "definition" if token.map:  # `[label]: target` is invisible in Markdown
                words = Token("text", "", 0, content="\n".join(lines[slice(*token.map)]).strip())
                shown += [Token("paragraph_open", "p", 1), Token("inline", "", 0, children=[words])]
                token = Token("paragraph_close", "p", -1)
            case "ordered_list_open":
                lists.append([token])
            case "list_item_open" if token.info:
                lists[-1].append(token)
            case "ordered_list_close":
                _number(*lists.pop())
        shown.append(token)
    return shown


@functools.cache
def parser() -> MarkdownIt:
    options = {"html": False, "breaks": True, "inline_definitions": True, "maxNesting": _DEEPEST}
    markdown = MarkdownIt("gfm-like2", options | {"strikethrough_single_tilde": False})  # ~5 to ~10 is no deletion
    assert markdown.linkify
    markdown.linkify.set({"fuzzy_link": False, "fuzzy_email": False})  # setup.py is no address in Paraguay
    find_address = markdown.linkify.match_at_start
    markdown.linkify.match_at_start = lambda text: find_address(_AFTER_ADDRESS.split(text, maxsplit=1)[0])
    markdown.core.ruler.disable("linkify")  # a second, slow pass; the inline rule finds every `scheme://`
    markdown.validateLink = lambda url: True  # type: ignore[method-assign]  # _safe_inline decides
    markdown.block.ruler.at("table", _table_with_every_cell, {"alt": ["paragraph", "reference"]})
    markdown.inline.ruler.at("emphasis", _emphasis_beside_cjk)
    markdown.inline.ruler.before("escape", "literal", _literal)
    return markdown


def _number(opening: Token, *items: Token) -> None:
    """Number a list's items as the writer did, so that "item 5" means the same to both; `1. 1. 1.` counts up."""
    lazy = len({item.info for item in items}) == 1
    for index, item in enumerate(items):
        item.meta["number"] = item.attrs["value"] = int(item.info) + index * lazy
    opening.meta["largest"] = max(item.meta["number"] for item in items)


def _table_with_every_cell(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """GitHub drops the cells that a row has beyond the header's, as after an unescaped `a|b`. They join the last."""
    first = len(state.tokens)
    if not table(state, start, end, silent):
        return False
    cells: list[Token] = []
    line = start
    for token in state.tokens[first:]:
        if token.type == "tr_open" and token.map:
            cells, line = [], token.map[0]
        elif token.type == "inline":
            cells.append(token)
        elif token.type == "tr_close":
            written = escapedSplit(getLine(state, line).strip())
            written = written[not written[0] : len(written) - (not written[-1])]
            if len(written) > len(cells):
                cells[-1].content = "|".join(written[len(cells) - 1 :]).strip()
    return True


def _emphasis_beside_cjk(state: StateInline, silent: bool) -> bool:
    """CommonMark wants a space beside `**加粗：**`, and Chinese has none."""
    start, known = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start], state.src[state.pos : state.pos + 1]
    if state.src[start] == "*" and _CJK.search(before + after):
        for delimiter in state.delimiters[known:]:
            delimiter.open, delimiter.close = bool(after.strip()), bool(before.strip())
    return True


def _literal(state: StateInline, silent: bool) -> bool:
    if not (match := _LITERAL.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.pending += match[0]
    state.pos = match.end()
    return True


def _safe_inline(children: list[Token], *, in_link: bool = False) -> Iterator[Token]:
    closing: list[list[Token]] = []
    for token in children:
        if token.type == "link_open":
            opening, ending = _link(token, str(token.attrs["href"]), nested=in_link or bool(closing))
            yield from opening
            closing.append(ending)
        elif token.type == "link_close":
            yield from closing.pop()
        elif token.type == "image":
            address = str(token.attrs["src"])
            opening, ending = _link(token, address, nested=in_link or bool(closing))
            yield from (*opening, _text("▨ "), *_safe_inline(token.children or [], in_link=True))
            yield from ([_text(address)] if opening and not token.content else []) + ending
        elif token.type in ("text", "text_special", "code_inline"):
            yield from _with_places(token) if ":" in token.content and not (in_link or closing) else [_plain(token)]
        else:
            yield token


def _link(token: Token, address: str, *, nested: bool) -> tuple[list[Token], list[Token]]:
    """What goes before and after a link's label. An address that must not be opened is spelled out."""
    title = [_text(f" “{token.attrs['title']}”")] if token.attrs.get("title") else []
    if not nested and is_web_address(address):
        return [Token("link_open", "a", 1, attrs={"href": address})], [Token("link_close", "a", -1), *title]
    path = _PATH_LINK.fullmatch(unquote(address))
    if not nested and path and (path[2] or path[3]) and re.search(r"[./\\]", path[1]):
        return [_place_open(f"{path[1]}:{path[2] or path[3]}")], [Token("link_close", "a", -1), *title]
    return [], ([] if token.info == "auto" else [_text(f" ({unquote(address)})")]) + title


def _with_places(token: Token) -> Iterator[Token]:
    if token.type == "code_inline":
        pieces = ["", token.content] if _PLACE.fullmatch(token.content) else [token.content]
    else:
        pieces = _PLACE.split(token.content)
    for index, piece in enumerate(pieces):
        if index % 2:
            yield from (_place_open(piece), _plain(token.copy(content=piece)), Token("link_close", "a", -1))
        elif piece:
            yield _plain(token.copy(content=piece))


def _place_open(place: str) -> Token:
    return Token("link_open", "a", 1, attrs={"class": "place", "data-place": place}, meta={"place": place})


def _plain(token: Token) -> Token:
    return _text(token.content) if token.type == "text_special" else token


def _text(content: str) -> Token:
    return Token("text", "", 0, content=content)
