"""Headers, cookies, CSRF, size limits and rate limits."""

import re
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from flask import Flask, Response, request
from flask.sessions import SecureCookieSessionInterface
from flask_limiter import Limiter
from flask_wtf import CSRFProtect
from werkzeug.middleware.proxy_fix import ProxyFix
from werkzeug.routing import IntegerConverter

from referee.basics.units import MB
from referee_sandbox.limits import UPLOAD_MB
from referee_server.http.arrival import require_whole_body
from referee_server.http.context import access, is_for_scripts, site
from referee_server.services.refusals import Refused, folded
from referee_server.settings import Settings

UPLOAD_ENDPOINTS = ("uploads.upload", "house.upload", "api.upload")
UPLOAD_BYTES = (UPLOAD_MB + 1) * MB
"""With room for the rest of the form."""
_FORM_BYTES = 4 * MB
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self';"
    " img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none';"
    " frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # invitation links are secrets
}


def _address() -> str:
    return request.remote_addr or "unknown"


def _name_at_address() -> str:
    body = request.get_json(silent=True) or request.form
    name = body.get("name", "") if hasattr(body, "get") else ""
    return f"{_address()} {folded(str(name)[:100])!a}"


def _failed(response: Response) -> bool:
    return response.status_code == 401


csrf = CSRFProtect()
limiter = Limiter(_address, swallow_errors=True, in_memory_fallback_enabled=True)


def limit_logins(view: Callable[..., Any]) -> Callable[..., Any]:
    """Limits failed logins, chiefly by the name tried, since a class shares one address."""
    shared: dict[str, Any] = {"methods": ["POST"], "deduct_when": _failed}
    by_name = limiter.shared_limit("10 per 5 minutes", "name", key_func=_name_at_address, **shared)
    return limiter.shared_limit("1000 per 5 minutes", "address", **shared)(by_name(view))


limit_sign_ups = limiter.shared_limit("1000 per hour", "sign-up", methods=["POST"])
limit_uploads = limiter.shared_limit(
    "60 per minute", "upload", methods=["POST"], key_func=lambda: str(access().logged_in().id)
)


class _Sessions(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure or super().get_cookie_secure(app)


class _SmallInteger(IntegerConverter):
    regex = r"[0-9]{1,9}"  # what either database can compare with an id


def set_up(app: Flask, settings: Settings) -> None:
    app.config.update(
        MAX_CONTENT_LENGTH=_FORM_BYTES,
        MAX_FORM_MEMORY_SIZE=_FORM_BYTES,
        SESSION_COOKIE_NAME="referee",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=(settings.public_url or "").startswith("https:"),
        PERMANENT_SESSION_LIFETIME=timedelta(days=30),
        WTF_CSRF_TIME_LIMIT=None,  # a form left open over lunch should still work
        WTF_CSRF_SSL_STRICT=False,  # `_require_own_form` does that, and knows about proxies
        RATELIMIT_STORAGE_URI=settings.broker_url or "memory://",
        RATELIMIT_STORAGE_OPTIONS={"socket_connect_timeout": 1, "socket_timeout": 1}
        if settings.broker_url
        else {},
    )
    app.session_interface = _Sessions()
    app.url_map.converters["int"] = _SmallInteger
    if hops := settings.proxies:
        app.wsgi_app = ProxyFix(app.wsgi_app, x_for=hops, x_proto=hops)  # type: ignore[method-assign]
    app.before_request(_admit)
    app.before_request(_require_own_form)
    csrf.init_app(app)
    limiter.init_app(app)
    app.after_request(_add_headers)


def _admit() -> None:
    require_whole_body()
    if request.endpoint in UPLOAD_ENDPOINTS and request.method == "POST":
        access().logged_in()  # before a large body is parsed
        request.max_content_length = UPLOAD_BYTES
    if any("\0" in text for text in (request.path, *request.args.values(), *request.form.values())):
        raise Refused("Text may not hold a NUL character.", 400)


def _require_own_form() -> None:
    """Over HTTPS a form must come from our own pages, since a cookie can be planted over HTTP."""
    if request.method != "POST" or not request.is_secure or is_for_scripts():
        return
    if request.headers.get("Sec-Fetch-Site") == "same-origin":  # only a browser can say so
        return
    sender = _origin(request.referrer or request.origin or "")
    forwarded = request.headers.get("X-Forwarded-Host", "").partition(",")[0]
    ours = (request.host_url, site().settings.public_url or "", f"https://{forwarded}")
    if not sender:
        raise Refused("Your browser did not say which page this form came from.", 400)
    if sender not in map(_origin, ours):
        raise Refused(
            f"This form came from {sender}, but the site takes its own address to be"
            f" {_origin(ours[1] or ours[0])}. If both are this site, its proxy changes the Host"
            f" header, and whoever runs it should set REFEREE_PUBLIC_URL to {sender}.",
            400,
        )


def _origin(url: str) -> str:
    found = re.match(r"https?://[^/?#]+", url.lower())
    return found[0].removesuffix(":443") if found else ""


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if request.endpoint == "evening.state":  # a phone keeps it, and asks whether it has changed
        response.headers["Cache-Control"] = "private, no-cache"
    elif not request.path.startswith(("/static/", "/viewer/", "/avatars/")):
        response.headers["Cache-Control"] = "no-store"
    return response
