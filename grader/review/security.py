"""Host, token and CSRF checks, and the response headers."""

import hmac
import ipaddress
from dataclasses import dataclass
from urllib.parse import urlsplit

from flask import Response, abort, request

from grader.decisions.store import DecisionStore
from grader.i18n import tr
from grader.review.markers import Marker, find_marker

_APP_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
# For downloads and the batch's own pages: no script runs, and the origin is opaque.
SANDBOX_POLICY = (
    "sandbox allow-downloads; default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "frame-ancestors 'none'"
)
_COOKIE_SECONDS = 30 * 24 * 3600


@dataclass(frozen=True)
class AccessPolicy:
    base_url: str  # as markers reach the app
    is_loopback: bool
    secret: str

    @property
    def cookie_name(self) -> str:
        """Cookies ignore the port, so each batch needs a name of its own."""
        return f"review-{self._sign_text('cookie')[:8]}"

    def check_host(self) -> None:
        """Refuse a name that another site could point at this server (DNS rebinding)."""
        try:
            host = urlsplit(f"//{request.headers.get('Host', '')}").hostname or ""
            if host in ("localhost", urlsplit(self.base_url).hostname):
                return
            if ipaddress.ip_address(host).is_loopback or not self.is_loopback:
                return
        except ValueError:
            pass
        abort(400, tr("The Host header is not this server's. Name its address with --url."))

    def authenticate_marker(self, store: DecisionStore) -> Marker:
        marker = find_marker(store, request.cookies.get(self.cookie_name, ""))
        if not marker:
            abort(
                401, tr("Open your personal link. `grader markers add DIR NAME` makes a new one.")
            )
        if request.method not in ("GET", "HEAD"):
            self._check_csrf()
        return marker

    def compute_csrf_token(self) -> str:
        return self._sign_text("csrf " + request.cookies.get(self.cookie_name, ""))

    def _check_csrf(self) -> None:
        origins = (None, self.base_url, f"{request.scheme}://{request.headers.get('Host')}")
        actual = request.headers.get("X-CSRF-Token", "").encode(errors="replace")
        is_valid = hmac.compare_digest(actual, self.compute_csrf_token().encode())
        if not is_valid or request.headers.get("Origin") not in origins:
            abort(403, tr("The request did not come from a current page of this app. Reload it."))

    def set_cookie(self, response: Response, token: str) -> None:
        # Lax, because Strict withholds the cookie after a link in a web mail is followed.
        response.set_cookie(
            self.cookie_name,
            token,
            max_age=_COOKIE_SECONDS,
            secure=self.base_url.startswith("https:"),
            httponly=True,
            samesite="Lax",
        )

    def _sign_text(self, text: str) -> str:
        return hmac.digest(self.secret.encode(), f"\0{text}".encode(), "sha256").hex()


def add_security_headers(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", _APP_POLICY)
    response.headers.setdefault("Cache-Control", "no-store")
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
    return response
