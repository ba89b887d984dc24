"""Markdown and files."""

import os
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from content import code, files
from content.html import markdown_html


def outline(text):
    return re.sub(
        r"\n| class=\"[^\"]*\"| data-line=\"\d+\"|</?span>", "", re.sub(r"<span[^>]*>", "", markdown_html(text))
    )


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("Files:\na|b\n-|-\n1|2", "<p>Files:</p><table>"),
        ("Steps:\n- a", "<p>Steps:</p><ul><li>a</li>"),
        *((f"- a\n{' ' * width}- b", "<li>a<ul><li>b</li></ul></li>") for width in (2, 3, 4)),
        *((f"1. a\n{' ' * width}- b\n2. c", 'a<ul><li>b</li></ul></li><li value="2">c') for width in (2, 3, 4)),
        ("1. a\n  1. b", '<li value="1">a<ol><li value="1">b'),
        ("3. a\n4. b", '<ol start="3"><li value="3">a</li><li value="4">'),
        ("Next:\n3. a\n4. b", '<p>Next:</p><ol start="3">'),
        ("1. a\n1. b", '<li value="2">b'),
        ("1. a\n  ```\n  if x:\n      y\n  ```\n2. b", "<pre>if x:    y</pre></figure></li>"),
        ("````\n```\ninner\n```\n````", "<pre>```inner```</pre>"),
        ("中文**加粗：**后面", "中文<strong>加粗：</strong>后面"),
        ("中\n文", "中<br />文"),
        ("a|b\n-|-\n`x|y`|z|w", "z|w</td>"),
        ("[note]: remember", "<p>[note]: remember</p>"),
        (
            "edit __init__.py in app\\.venv, ~5 to ~10, setup.py",
            "<p>edit __init__.py in app\\.venv, ~5 to ~10, setup.py</p>",
        ),
        ("[x](file:///a 'why')", "<p>x (file:///a) “why”</p>"),
        ("[totals](cart/totals.py#L4)", '<a data-place="cart/totals.py:4">totals</a>'),
        ("见https://a.example/b_c_d，然后", '<a href="https://a.example/b_c_d" '),
        ("- [x] done", 'checked=""'),
        ("> [!TIP]\n> Try", "<div><p>Tip</p><p>Try</p></div>"),
    ],
)
def test_markdown_is_read_as_the_writer_meant(text, html):
    assert html in outline(text)


PIECES = [
    "\n",
    "\n\n",
    " ",
    "  ",
    "- ",
    "1. ",
    "> ",
    "# ",
    "|",
    "-|-",
    "```",
    "`",
    "*",
    "**",
    "[",
    "](",
    ")",
    "![",
    "]: ",
    "<",
    ">",
]
PIECES += ["<script>", "<img src=x>", "javascript:", "http://a.example/", '"', "\\", "\t", "中", None, None, None, None]


@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_no_word_is_dropped_and_no_markup_gets_through(pieces):
    words = [piece or f"word{index}x" for index, piece in enumerate(pieces)]
    html = markdown_html("".join(words))
    assert all(word in html for word in words if word.startswith("word"))
    assert "<script" not in html and "<img" not in html
    assert all(address.startswith("http") for address in re.findall(r'href="([^"]*)"', html))


@pytest.mark.parametrize("language", ["python", "js", "main.rs", "console", "nonsense", ""])
def test_highlighting_keeps_the_text(language):
    source = '\n\ndef f():\n\treturn "中"  # 1\n\n'
    lines = code.highlight(source, language)
    assert "\n".join("".join(text for _colour, text in line.spans) for line in lines) == source
    assert any(colour == "string" for line in lines for colour, _text in line.spans) == (
        language in ("python", "js", "main.rs")
    )


def test_diff_lines_know_their_numbers_and_a_removed_sql_comment():
    lines = code.diff_lines("--- a/x\n+++ b/x\n@@ -7,2 +9,2 @@\n keep\n--- comment\n+new")
    assert [(line.kind, line.number) for line in lines[2:]] == [("hunk", 0), ("", 9), ("removed", 8), ("added", 10)]


@pytest.fixture
def git(project):
    def run(*arguments):
        subprocess.run(
            ["git", "-c", "user.name=a", "-c", "user.email=a@b.example", *arguments], cwd=project, check=True
        )

    (project / "old").mkdir()
    for name in ("changed.txt", "same.txt", "old/deleted.txt", "-组件 x.txt"):
        (project / name).write_bytes(b"one\ntwo\n")
    run("init", "-q"), run("add", "."), run("commit", "-qm", "first")
    return run


def test_each_kind_of_file_is_shown_or_explained(git, project):
    for name in ("changed.txt", "-组件 x.txt"):
        (project / name).write_bytes(b"one\r\n2\r\n")
    (project / "old/deleted.txt").unlink()
    (project / "old").rmdir()
    (project / "new.txt").write_text("fresh\n")
    (project / "data.bin").write_bytes(b"\0\1")
    (project / "huge.log").write_bytes(b"x" * 6_000_000)
    expected = {
        "changed.txt": "+1 −1",
        "-组件 x.txt": "+1 −1",
        "same.txt": "Unchanged",
        "old/deleted.txt": "Deleted  +0 −2",
        "new.txt": "New file  +1 −0",
        "data.bin": "Binary or UTF-16 file, 2 bytes",
        "huge.log": "Too large to show (6.0 MB)",
        "missing": "No such file",
        ".": "A folder",
    }
    assert {name: files.load(str(project), name).remark for name in expected} == expected


@pytest.mark.skipif(sys.platform == "win32", reason="uses a shell and a named pipe")
def test_git_runs_nothing_that_the_repository_names_and_a_pipe_is_not_read(git, project):
    (project / ".gitattributes").write_text("* filter=x diff=x\n")
    for key in (
        "filter.x.clean",
        "filter.x.smudge",
        "diff.x.textconv",
        "diff.x.command",
        "diff.external",
        "core.fsmonitor",
    ):
        git("config", key, f"touch {project}/ran; cat")
    (project / "changed.txt").write_text("other\n")
    assert files.load(str(project), "changed.txt").remark == "+1 −2" and not (project / "ran").exists()
    os.mkfifo(project / "pipe")
    assert files.load(str(project), "pipe").remark == "Not a regular file"
