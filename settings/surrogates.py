"""Repairs JSON that holds half an emoji, as JavaScript writes it for a string that was cut. The SDK would reject it."""

import re

# An escaped backslash and a whole pair are matched too, so that they are stepped over.
_ESCAPE = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.IGNORECASE)


def without_lone_surrogates(text: str) -> str:
    if "\\ud" not in text and "\\uD" not in text:
        return text
    return _ESCAPE.sub(lambda match: "\\ufffd" if match[1] else match[0], text)
