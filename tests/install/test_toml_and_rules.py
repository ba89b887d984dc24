import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from install.editing import markdown, toml
from install.editing.text import Unfit

KEY = ("mcp_servers", "handraise")
ENTRY = {"command": 'C:\\a "b"\\中\n', "args": ["-I"], "env": {"A": "1"}}
SECTIONS = [
    '[mcp_servers.other]\ncommand = "x"  # mine',
    '[ "mcp_servers" . \'handraise2\' ]\nargs = [\n  ["a"]\n]',
    '[notes]\ntext = """\n[mcp_servers.handraise]\ncommand = "only quoted"\n"""',
    "[[list]]\nat = 2026-01-01\nvalue = nan",
    "# [mcp_servers.handraise]",
    "[mcp_servers]",
    "",
]
endings = st.sampled_from(["", "\n", "\n\n"])
newlines = st.sampled_from(["\n", "\r\n"])


@settings(max_examples=200)
@given(st.lists(st.sampled_from(SECTIONS), unique=True), endings, newlines)
def test_a_toml_table_comes_and_goes_without_a_trace(sections, ending, newline):
    original = ("\n".join(sections) + ending).replace("\n", newline)
    installed = toml.put(original, KEY, ENTRY)
    assert installed.startswith(original)
    assert tomllib.loads(installed)["mcp_servers"]["handraise"] == ENTRY
    assert toml.put(installed, KEY, ENTRY) == installed
    assert toml.remove(toml.put(installed, KEY, {"url": "u"}), KEY) == original


def test_what_the_client_wrote_after_and_between_our_tables_stays():
    ours, more = '[mcp_servers.handraise]\ncommand = "a"\n', '[mcp_servers.handraise.env]\nA = "1"\n'
    text = f'model = "m"\n\n{ours}\n# my projects\n[projects.a]\nb = 1\n\n{more}'
    assert toml.remove(text, KEY) == 'model = "m"\n\n# my projects\n[projects.a]\nb = 1\n'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('mcp_servers = { a = { command = "x" } }', "written inline"),
        ('[mcp_servers]\nhandraise.command = "x"', "dotted keys"),
        ("a = 1\nb = \n", "line 2"),
        ('a = 1\nb = "open', "line 2"),
        ("mcp_servers = 3", "should be an object or a table"),
    ],
)
def test_toml_that_cannot_be_edited_is_refused(text, cause):
    with pytest.raises(Unfit, match=cause):
        toml.put(text, KEY, ENTRY)


@settings(max_examples=200)
@given(st.lists(st.sampled_from(["# Rules", "", "  ", "中文", "<!-- mine -->"])), endings, newlines)
def test_a_rule_comes_and_goes_without_a_trace(lines, ending, newline):
    original = ("\n".join(lines) + ending).replace("\n", newline)
    installed = markdown.put(markdown.put(original, "old"), "new\nrule")
    assert installed.startswith(original) and "old" not in installed
    assert installed.splitlines()[-3:-1] == ["new", "rule"]
    assert markdown.remove(installed) == original


def test_text_after_the_block_stays():
    assert markdown.remove(markdown.put("before\n", "rule") + "after\n") == "before\nafter\n"


def test_half_a_block_is_refused_since_nothing_tells_where_our_text_ends():
    with pytest.raises(Unfit, match="line 2"):
        markdown.remove(f"a\n{markdown.BEGIN}\nrule\nmy own words\n")
