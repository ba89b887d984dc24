import subprocess

import pytest

from settings import file, i18n, paths
from settings.product import own_command


def write(text, encoding="utf-8"):
    paths.settings_file().write_bytes(text.encode(encoding))
    return file.load()


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('[window]\nsound = true\n\ntheme = "pink"', "line 4: window.theme: expected one of"),
        ("window.sound = true\nwindow.font_size = 500", "line 2: window.font_size: expected a number from 10 to 28"),
        ("[window]\nsound = true\nfont_size = true", "line 3: window.font_size: expected a whole number"),
        ("[window]\nsound = true\nthme = 'dark'", "line 3: window.thme: no such setting; did you mean theme?"),
        ("window = {sound = true}\n[windw]\na = 1", "windw: no such setting"),
        (
            "window.sound = true\n[[replies.quick]]\ntext = 'a'\n[[replies.quick]]\ntext = 3",
            "line 5: replies.quick[1].text",
        ),
        ("window.sound = true\nwindow.editor = [\n  'code',\n  3,\n]", "line 4: window.editor[1]: expected text"),
    ],
)
def test_a_bad_value_names_its_key_and_line_and_the_rest_holds(text, problem):
    settings, problems = write(text)
    assert problem in problems[0].text
    assert settings.window.sound and (settings.window.theme, settings.window.font_size) == ("system", 15)


def test_a_file_from_notepad_reads_the_same_and_keeps_its_comments():
    text = '# mine\r\n[window]\r\ntheme = "dark"  # at night\r\n'
    assert write(text, "utf-8-sig").problems == () and file.current().window.theme == "dark"
    file.put(("window", "font_size"), 17)
    assert paths.settings_file().read_bytes().startswith(text.encode()) and file.current().window.font_size == 17


@pytest.mark.parametrize(
    ("text", "encoding", "cause"), [("[window\n", "utf-8", "line 1"), ("a = 1", "utf-16", "not UTF-8")]
)
def test_an_unreadable_file_is_named_and_never_overwritten(text, encoding, cause, handraise):
    assert cause in write(text, encoding).problems[0].text
    assert cause in handraise("config", "set", "window.theme", "dark", check=False).stderr
    assert paths.settings_file().read_bytes() == text.encode(encoding)


def test_config_takes_toml_and_bare_words_and_refuses_the_rest(handraise):
    handraise("config", "set", "window.theme", "dark")
    handraise("config", "set", "replies.quick", quick := '[{text = "好 \\"x\\"", send = true}]')
    assert handraise("config", "get", "window.theme").stdout == "dark\n"
    assert handraise("config", "get", "replies.quick").stdout == f"{quick}\n"
    for key, value, cause in (("window.font_size", "-1", "from 10 to 28"), ("window.them", "x", "did you mean theme")):
        assert cause in handraise("config", "set", key, value, check=False).stderr
    handraise("config", "reset", "window.theme")
    assert 'window.theme = "system"' in handraise("config", "list").stdout


def test_changes_made_at_the_same_time_all_hold():
    wanted = {"window.font_size": 20, "images.max_side": 900, "history.retention_days": 9, "waiting.max_timeouts": 3}
    setters = [subprocess.Popen(own_command("config", "set", key, str(value))) for key, value in wanted.items()]
    assert [each.wait() for each in setters] == [0] * 4
    assert {key: file.get(file.parse_key(key)) for key in wanted} == wanted


@pytest.mark.parametrize(
    ("variable", "setting", "language"),
    [("", "zh_TW", "zh_TW"), ("zh-Hant-HK", "en", "zh_TW"), ("zh", "en", "zh_CN"), ("fr", "zh_CN", "en")],
)
def test_the_language_comes_from_the_variable_or_the_setting(variable, setting, language, monkeypatch):
    monkeypatch.setenv("MCP_LANGUAGE", variable)
    file.put(("language",), setting)
    assert file.current().replies.toggles[0].on == (language != "en") and i18n.language() == language
