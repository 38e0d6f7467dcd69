"""Who may talk to the editor, and what its page may load."""

import secrets
from dataclasses import dataclass, field

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from inklay.presenting.web import script_source

LOOPBACK = "127.0.0.1"
REFUSAL = "Open the address that `inklay edit` printed. It changes each time inklay starts.\n"


@dataclass(frozen=True)
class Access:
    port: int
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24))

    @property
    def address(self) -> str:
        return f"http://{LOOPBACK}:{self.port}/?token={self.token}"

    @property
    def cookie(self) -> str:
        return f"inklay-{self.port}"  # cookies are shared between ports

    def is_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(errors="replace"), self.token.encode())

    def admits(self, request: Request) -> bool:
        host = request.headers.get("host")
        own_origin = request.headers.get("origin") in (None, f"http://{host}")
        by_address = self.is_token(request.query_params.get("token"))
        # A page on another port sends the cookie too, and no Origin if it only asks for a picture.
        from_elsewhere = request.headers.get("sec-fetch-site") in ("same-site", "cross-site")
        by_cookie = self.is_token(request.cookies.get(self.cookie)) and not from_elsewhere
        own_host = host in (f"{LOOPBACK}:{self.port}", f"localhost:{self.port}")
        return own_host and own_origin and (by_address or by_cookie)


class Guard:
    """Middleware that answers 403 to whoever `access` does not admit."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access
        # A presentation opened from the page inherits this policy, so its script is named too.
        self._headers = {
            "Content-Security-Policy": (
                f"default-src 'none'; script-src 'self' {script_source()}; connect-src 'self'; "
                "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
                "frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
            ),
            "Referrer-Policy": "same-origin",
            "X-Content-Type-Options": "nosniff",
            "Cache-Control": "no-store",
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        request, access = Request(scope), self._access
        admitted = access.admits(request)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in self._headers.items():
                    headers.setdefault(name, value)
                if admitted and access.is_token(request.query_params.get("token")):
                    cookie = f"{access.cookie}={access.token}; Path=/; HttpOnly; SameSite=Strict"
                    headers.append("Set-Cookie", cookie)
            await send(message)

        app = self._app if admitted else PlainTextResponse(REFUSAL, 403)
        await app(scope, receive, send_with_headers)
