"""The JSONC editor against documents that are generated together with the data that they hold."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from install.editing.jsonc import Document
from install.editing.parts import Items, Member, Setting
from install.editing.text import Unfit

PATH = Path("mcp.json")
ENTRY = {"command": "C:\\Python\\py thon.exe", "args": ["-I", "//not a comment"], "env": {"名": "/* */"}}
PARTS = [
    Member(PATH, ("servers", "handraise"), ENTRY),
    Items(PATH, ("permissions", "allow"), ["one of ours", "another"]),
    Setting(PATH, ("version",), 1),
]

gaps = st.lists(
    st.sampled_from([" ", "\t", "\n", "\r\n", "\n    ", '// a "remark", } \n', "//\r\n", "/* ], */", "/*\n//*/"]),
    max_size=3,
).map("".join)
words = st.text(st.sampled_from('ab/*,:{}[]"\\ \n\u2028é中🔧'), max_size=5)


@st.composite
def written(draw, value):
    """One of the many ways to write `value`."""
    if not isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=draw(st.booleans()))
    members = []
    for each in value:
        label = f"{draw(written(each))}{draw(gaps)}:{draw(gaps)}" if isinstance(value, dict) else ""
        inner = draw(written(value[each] if isinstance(value, dict) else each))
        members.append(f"{draw(gaps)}{label}{inner}{draw(gaps)}")
    inside = ",".join(members) + ("," if members and draw(st.booleans()) else "") + draw(gaps)
    return f"{{{inside}}}" if isinstance(value, dict) else f"[{inside}]"


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | words,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=2),
    max_leaves=4,
)
configurations = st.fixed_dictionaries(
    {},
    optional={
        "first": values,
        "servers": st.none() | st.dictionaries(words, values, max_size=2),
        "permissions": st.fixed_dictionaries({}, optional={"allow": st.lists(words, max_size=2), "deny": values}),
        "version": st.integers(0, 2),
        "last": values,
    },
)


@st.composite
def documents(draw):
    data = draw(configurations)
    is_blank = not data and draw(st.booleans())
    return data, draw(gaps) + ("" if is_blank else draw(written(data))) + draw(gaps)


def apply(steps, text, earlier):
    for step in steps:
        text = step(text, earlier)
    return text


def holds_in_order(text, original):
    rest = iter(text)
    return all(character in rest for character in original)


@settings(max_examples=400)
@given(documents(), st.permutations(PARTS))
def test_adding_keeps_every_byte_and_removing_gives_them_back(document, removal_order):
    data, original = document
    assert Document(original).data == data
    installed = apply([part.add for part in PARTS], original, earlier := {})

    permissions = data.get("permissions", {})
    assert Document(installed).data == data | {
        "servers": (data.get("servers") or {}) | {"handraise": ENTRY},
        "permissions": permissions | {"allow": [*permissions.get("allow", []), "one of ours", "another"]},
        "version": 1,
    }
    if data.get("servers", {}) is not None and data.get("version", 1) == 1:  # else a value had to give way
        assert holds_in_order(installed, original)
    assert apply([part.add for part in PARTS], installed, earlier) == installed
    assert apply([part.remove for part in removal_order], installed, earlier) == original


@settings(max_examples=200)
@given(documents(), st.data())
def test_any_member_can_be_removed_from_anywhere(document, choices):
    data, text = document
    name = choices.draw(st.sampled_from([*data, "absent"]))
    assert Document(text).remove((name,)).data == {key: value for key, value in data.items() if key != name}


@settings(max_examples=300)
@given(documents(), st.data())
def test_a_damaged_text_is_refused_or_edited_like_any_other(document, choices):
    at = choices.draw(st.integers(0, len(document[1])))
    text = document[1][:at] + choices.draw(st.sampled_from(['"', ",", "}", "[", "/*", "x", ""])) + document[1][at + 1 :]
    try:
        installed = PARTS[0].add(text, earlier := {})
    except Unfit as refusal:
        assert "line " in str(refusal) or "servers should be" in str(refusal)
    else:
        assert Document(installed).get(("servers", "handraise")) == ENTRY
        assert PARTS[0].remove(installed, earlier) == text


def test_the_entry_is_written_in_the_style_of_the_file():
    text = '{\r\n\t"servers": {\r\n\t\t"a": {}, // mine\r\n\t},\r\n}'
    assert Document(text).put(("servers", "b"), {"c": 1}).text == (
        '{\r\n\t"servers": {\r\n\t\t"a": {}, // mine\r\n\t\t"b": {\r\n\t\t\t"c": 1\r\n\t\t},\r\n\t},\r\n}'
    )


def test_comments_within_our_entry_survive_a_change_of_it():
    text = '{"a": {"timeout": 5, /* why */ "env": {}, "old": 1}}'
    assert Document(text).put(("a",), {"timeout": 9, "env": {}}).text == '{"a": {"timeout": 9, /* why */ "env": {}}}'


def test_a_repeated_name_is_edited_where_it_counts_and_removed_everywhere():
    document = Document('{"a": {"x": 1}, "a": {"x": 2, "x": 3}}')
    assert document.put(("a", "x"), 4).text == '{"a": {"x": 1}, "a": {"x": 2, "x": 4}}'
    assert document.remove(("a", "x")).text == '{"a": {"x": 1}, "a": {}}'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n/* two\nlines */\n"a": 1\n"b": 2}', "line 5: Expecting ','"),
        ('{"a": [,]}', "line 1"),
        ("\n[]", "line 2: expected an object"),
        ("{} /* open", "line 1"),
        ('{"servers": []}', "servers should be an object"),
        ("[" * 100_000, "recursion|overflow"),
    ],
    ids=lambda each: each[:20],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(Unfit, match=cause):
        PARTS[0].add(text, {})
