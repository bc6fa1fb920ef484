"""Who may see and change what. Jobs hold screenshots, and any page open in the user's browser can reach loopback."""

import hmac
import ipaddress
import secrets
from dataclasses import dataclass
from urllib.parse import urlsplit

from flask import abort, g, redirect, request
from werkzeug import Response
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

READING = ("GET", "HEAD", "OPTIONS")


def only_loopback(host: str) -> bool:
    """Stricter than the guard's loopback, which counts 0.0.0.0: to a listener, that is every address."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Token:
    """For loopback: a secret in the printed URL, exchanged for a cookie."""

    secret: str
    cookie: str

    def admit(self) -> Response | None:
        # Another site's name that resolves to loopback would make its pages same-origin with ours.
        if not only_loopback(urlsplit(f"//{request.host}").hostname or ""):
            abort(400, "The dashboard answers only as localhost or a loopback address.")
        if _matches(request.args.get("token"), self.secret):
            response = redirect(request.base_url)
            response.set_cookie(self.cookie, self.secret, httponly=True, samesite="Lax")
            return response
        if not _matches(request.cookies.get(self.cookie), self.secret):
            abort(403, "Open the whole address that `visionq web` printed, with its token.")
        return None


@dataclass(frozen=True)
class Password:
    """For any address, under any name: a browser sends it only to the origin that it was typed for."""

    secret: str

    def admit(self) -> None:
        if not _matches(request.authorization.password if request.authorization else None, self.secret):
            challenge = WWWAuthenticate("basic", {"realm": "visionq", "charset": "UTF-8"})
            raise Unauthorized("Give the dashboard's password, with any user name.", www_authenticate=challenge)


def _matches(given: str | None, secret: str) -> bool:
    return given is not None and hmac.compare_digest(given.encode(), secret.encode())


def refuse_other_sites() -> None:
    """They may link here, and nothing else. Another port of this host counts as another site."""
    if site := request.headers.get("Sec-Fetch-Site"):
        foreign = site not in ("same-origin", "none")
    else:  # browsers send that header only to loopback and over TLS
        foreign = request.origin is not None and request.origin.partition("://")[2] != request.host
    if foreign and not (request.method in READING and request.headers.get("Sec-Fetch-Mode") == "navigate"):
        abort(403, "Requests from other sites are refused.")


def nonce() -> str:
    """Marks this response's own inline scripts."""
    return str(g.setdefault("nonce", secrets.token_urlsafe()))


def confine(response: Response) -> Response:
    response.headers.setdefault(
        "Content-Security-Policy",
        # rq-dashboard compiles its row templates in the browser, which takes eval.
        f"default-src 'self'; script-src 'self' 'nonce-{nonce()}' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    )
    response.headers.setdefault("Cache-Control", "no-store")
    response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response
