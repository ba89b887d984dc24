"""What every request passes first: Host, Origin and the token. Every response leaves with the page's policy."""

import hmac
import socket
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from settings.i18n import _
from web.errors import Failure
from web.listening import ListenOptions, address_in, is_loopback

# They show no data and change none; signing in has a secret of its own. Any other path needs the token.
PUBLIC = ("/", "/health", "/docs", "/openapi.json", "/api/sign-in")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' blob: data:; "
    "base-uri 'none'; form-action 'none'; "
    "frame-ancestors vscode-webview: vscode-file:"  # an editor's browser panel, and no web site
)
_HEADERS = {
    "content-security-policy": _POLICY,
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": "no-store",
}


class Guard:
    """Checks each request.

    The token is never a cookie: browsers send those to every port of a host, and along with others' requests.
    """

    def __init__(self, app: ASGIApp, token: str, wanted: ListenOptions) -> None:
        self._app, self._token = app, token.encode()
        self._is_exposed = not is_loopback(wanted.host)
        own_names = (wanted.host, socket.gethostname()) if self._is_exposed else ()
        self._names = {name.lower() for name in (*wanted.names, *own_names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(scope["path"], Headers(scope=scope))
        await (refusal.response() if refusal else self._app)(scope, receive, send_with_policy)

    def _refusal(self, path: str, headers: Headers) -> Failure | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin", "").lower()
        if not self._is_ours(host):
            return Failure(403, "foreign_host", _("Unknown host name. `handraise serve --allow-name` accepts another."))
        proxied = {f"https://{name}" for name in self._names}  # a proxy may rewrite Host, but never Origin
        if origin and origin not in {f"http://{host}", f"https://{host}", *proxied}:
            return Failure(403, "foreign_origin", _("Pages of other sites may not call Handraise."))
        scheme, _space, given = headers.get("authorization", "").partition(" ")
        has_token = scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode(), self._token)
        if has_token or path in PUBLIC or path.startswith("/static/"):
            return None
        return Failure(401, "invalid_api_key", _("The token is missing or wrong. Send `Authorization: Bearer TOKEN`."))

    def _is_ours(self, host: str) -> bool:
        """Whether a Host names us, on any port. DNS rebinding needs a name, so a bare address is safe."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        return is_loopback(name) or name in self._names or (self._is_exposed and address_in(name) is not None)
