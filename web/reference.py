"""`/docs`: the OpenAPI document as a readable page that loads nothing from the network."""

import json
from html import escape
from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response


async def respond(request: Request) -> Response:
    return HTMLResponse(_page(request.app.openapi()))


def _page(document: dict[str, Any]) -> str:
    from content.html import markdown_html

    def kind_of(holder: dict[str, Any]) -> str:
        return ", ".join(
            _spelled(each["schema"]) if each.get("schema") else "bytes" for each in holder.get("content", {}).values()
        )

    lines = [f"# {document['info']['title']}", document["info"]["description"]]
    for path, methods in document["paths"].items():
        for method, entry in methods.items():
            facts = [
                f"{each['in']} `{each['name']}`: {_spelled(each['schema'])}" for each in entry.get("parameters", ())
            ]
            for label, holder in (
                ("body", entry.get("requestBody", {})),
                ("returns", entry["responses"].get("200", {})),
            ):
                facts += [f"{label}: {kind_of(holder)}"] if holder else []
            lines += [f"### `{method.upper()} {path}`", entry["description"], "\n".join(f"- {fact}" for fact in facts)]
    lines.append("## Types")
    for name, schema in document["components"]["schemas"].items():
        fields = [f"- `{field}`: {_spelled(each)}" for field, each in schema.get("properties", {}).items()]
        lines += [f"### {name}", "\n".join(fields) or _spelled(schema)]
    styles = "".join(f'<link rel="stylesheet" href="/static/{name}.css">' for name in ("theme", "base", "message"))
    body = markdown_html("\n\n".join(lines))
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f'<title>{escape(document["info"]["title"])}</title><link rel="icon" href="/static/icon.svg">{styles}'
        f'<main class="message reference">{body}</main></html>'
    )


def _spelled(schema: dict[str, Any]) -> str:
    if "$ref" in schema:
        return f"**{schema['$ref'].rpartition('/')[2]}**"
    if "anyOf" in schema:
        return " or ".join(map(_spelled, schema["anyOf"]))
    if "enum" in schema:
        return " or ".join(f"`{json.dumps(value)}`" for value in schema["enum"])
    return f"list of {_spelled(schema['items'])}" if "items" in schema else str(schema.get("type", "any"))
