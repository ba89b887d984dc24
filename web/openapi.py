"""`/openapi.json`, and the same as a readable page at `/docs`."""

import functools
import inspect
import json
from html import escape
from typing import Any

from pydantic import TypeAdapter
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from settings.product import VERSION
from web.api.events import Events, Snapshot
from web.guard import PUBLIC
from web.operation import Operation

_ABOUT = (
    "What the web page calls. Send the token as `Authorization: Bearer TOKEN`. "
    'A failure is `{"error": {"message", "type", "param", "code"}}`.'
)
_BYTES: dict[str, Any] = {"application/octet-stream": {}}


def routes(operations: list[Operation]) -> list[Route]:
    document = functools.cache(lambda: _document(operations))

    async def as_json(request: Request) -> Response:
        return JSONResponse(document())

    async def as_page(request: Request) -> Response:
        return HTMLResponse(_page(document()))

    return [Route("/openapi.json", as_json), Route("/docs", as_page)]


def _document(operations: list[Operation]) -> dict[str, Any]:
    snapshot = TypeAdapter(Snapshot)
    shapes = [snapshot, *(shape for each in operations for shape in (each.body, each.result) if shape)]
    schemas, definitions = TypeAdapter.json_schemas(
        [(id(shape), "validation", shape) for shape in shapes], ref_template="#/components/schemas/{model}"
    )

    def content(shape: TypeAdapter[Any], kind: str = "application/json") -> dict[str, Any]:
        return {"content": {kind: {"schema": schemas[id(shape), "validation"]}}}

    events = {"200": {"description": "Events"} | content(snapshot, "text/event-stream")}
    paths: dict[str, Any] = {"/api/events": {"get": {"summary": inspect.getdoc(Events.respond), "responses": events}}}
    for each in operations:
        given = each.parameters.json_schema()
        result = content(each.result) if each.result else {"content": _BYTES} if each.gives_bytes else {}
        entry: dict[str, Any] = {
            "operationId": each.function.__name__,
            "summary": inspect.getdoc(each.function),
            "parameters": [
                {
                    "name": name,
                    "in": "path" if f"{{{name}}}" in each.path else "query",
                    "required": name in given.get("required", ()),
                    "schema": schema,
                }
                for name, schema in given["properties"].items()
            ],
            "responses": {
                "200" if result else "204": {"description": "Done"} | result,
                "default": {"description": "Failed"},
            },
        }
        if each.body or each.takes_bytes:
            entry["requestBody"] = {"required": True} | (content(each.body) if each.body else {"content": _BYTES})
        if each.path in PUBLIC:
            entry["security"] = []
        paths.setdefault(each.path, {})[each.method.lower()] = entry
    return {
        "openapi": "3.1.0",
        "info": {"title": "Handraise API", "version": VERSION, "description": _ABOUT},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": definitions["$defs"],
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _page(document: dict[str, Any]) -> str:
    from content.html import markdown_html

    def kind_of(holder: dict[str, Any]) -> str:
        return ", ".join(_spelled(each["schema"]) if each else "bytes" for each in holder.get("content", {}).values())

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
            lines += [f"### `{method.upper()} {path}`", entry["summary"], "\n".join(f"- {fact}" for fact in facts)]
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
