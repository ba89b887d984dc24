"""Markdown and code as HTML for the web page. All text is escaped, and there are no inline styles."""

from collections.abc import Sequence
from html import escape
from typing import Any

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token

from content import markdown
from content.code import Code


class _Renderer(RendererHTML):
    def fence(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return code_html(markdown.code_in(tokens[idx]))

    code_block = fence


def markdown_html(text: str) -> str:
    tokens = markdown.parse(text)
    for token in tokens:
        if alignment := token.attrs.pop("style", None):
            token.attrs["class"] = str(alignment).replace("text-align:", "align-")
        for child in token.children or ():
            if "href" in child.attrs:
                child.attrs |= {"target": "_blank", "rel": "noopener noreferrer"}
    return _Renderer().render(tokens, markdown.parser().options, {})


def code_html(code: Code) -> str:
    lines = "".join(
        f'<span class="line {line.kind}" data-line="{line.number}">'
        + "".join(f'<span class="{name}">{escape(text)}</span>' if name else escape(text) for name, text in line.spans)
        + "\n</span>"
        for line in code.lines
    )
    return f'<figure class="code"><figcaption>{escape(code.label)}</figcaption><pre>{lines}</pre></figure>\n'
