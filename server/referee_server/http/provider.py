"""The campus's OpenID Connect provider: the code flow, with PKCE, a state and a nonce."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from authlib.common.errors import AuthlibBaseError
from flask import Flask, current_app, request
from requests import RequestException
from werkzeug import Response

from referee.basics.text import printable
from referee_server.http.context import full_url, site
from referee_server.services.accounts.campus import CampusPerson
from referee_server.services.refusals import Refused
from referee_server.settings import Settings

log = logging.getLogger(__name__)
_WAIT_SECONDS = 5
_VERIFIED_CLAIMS = ("email_verified", "xms_edov")  # the second is Entra's


class Answer(NamedTuple):
    person: CampusPerson
    claim_names: list[str]
    is_id_a_number: bool
    """If so, it has lost any zeros at its start."""


def set_up(app: Flask, settings: Settings) -> None:
    """The provider is first asked at a login, so the site starts while it is down."""
    if issuer := settings.oidc_issuer:
        from authlib.integrations.flask_client import OAuth  # slow, and most sites don't need it

        scopes = ["openid", *settings.oidc_scopes.replace(",", " ").split()]
        app.extensions["provider"] = OAuth(app).register(
            "campus",
            client_id=settings.oidc_client_id,
            client_secret=settings.oidc_client_secret,
            server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": " ".join(dict.fromkeys(scopes)),
                "code_challenge_method": "S256",
                "default_timeout": _WAIT_SECONDS,
            },
        )


def _client() -> Any:
    if "provider" not in current_app.extensions:
        raise Refused("This site has no campus login.", 404)
    return current_app.extensions["provider"]


def issuer() -> str:
    """As it is stored with an account, however the setting ends."""
    return (site().settings.oidc_issuer or "").rstrip("/")


@contextmanager
def _asking() -> Iterator[None]:
    from authlib.integrations.base_client import MismatchingStateError
    from joserfc.errors import JoseError

    try:
        yield
    except MismatchingStateError as error:
        message = "That login has run out, or began in another browser. Try again."
        raise Refused(message, 400) from error
    except RequestException as error:
        log.error("The campus login can't be reached: %s", printable(str(error)))
        message = "The campus login can't be reached just now. Try again in a few minutes."
        raise Refused(message, 503) from error
    except (AuthlibBaseError, JoseError) as error:
        log.error("A campus login failed: %s", printable(str(error)[:500]))
        message = "The campus login failed. If it does so again, tell an organiser: it is logged."
        raise Refused(message, 400) from error


def send_to_provider() -> Response:
    with _asking():
        answer: Response = _client().authorize_redirect(full_url("campus.callback"))
    return answer


def read_answer() -> Answer:
    """Who has come back from the provider."""
    client, id_claim = _client(), site().settings.oidc_id_claim
    if request.args.get("error") == "access_denied":
        raise Refused("The campus login was cancelled, or the campus did not allow it.", 403)
    with _asking():
        token = client.authorize_access_token()
        if "id_token" not in token:
            raise AuthlibBaseError("no_id_token", "The provider sent no ID token.")
        sources = [token["userinfo"]]
        is_whole = _verified_email(sources[0]) and (not id_claim or id_claim in sources[0])
        if not is_whole and "userinfo_endpoint" in client.server_metadata:
            sources.append(client.userinfo(token=token))  # Authlib checks its subject

    def claim(name: str | None) -> str:
        return next(filter(None, (_text(each.get(name)) for each in sources)), "")

    email = next(filter(None, map(_verified_email, sources)), "")
    subject = str(sources[0]["sub"])
    is_unverified = bool(claim("email")) and not email
    return Answer(
        CampusPerson(issuer(), subject, claim("name")[:100], email, claim(id_claim), is_unverified),
        claim_names=sorted({name for each in sources for name in each}),
        is_id_a_number=any(type(_single(each.get(id_claim))) is int for each in sources),
    )


def log_no_match(answer: Answer) -> None:
    """For the operator. It has no claim's value, since a log can't be erased."""
    person, id_claim = answer.person, site().settings.oidc_id_claim
    if person.email:
        address = "the verified address is on no roster"
    elif person.has_unverified_email:
        address = f"the address is not verified by {' or '.join(_VERIFIED_CLAIMS)}"
    else:
        address = "no address came"
    if person.campus_id:
        student_id = f"the id in {id_claim} is on no roster"
    elif id_claim:
        student_id = f"no id came in {id_claim}, which REFEREE_OIDC_ID_CLAIM names"
    else:
        student_id = "REFEREE_OIDC_ID_CLAIM is not set"
    names = printable(", ".join(answer.claim_names)[:1000])
    log.warning(
        "A campus login matched no roster: %s, and %s. Its claims: %s", address, student_id, names
    )


def _verified_email(claims: Mapping[str, object]) -> str:
    is_verified = any(claims.get(name) in (True, "true") for name in _VERIFIED_CLAIMS)
    return _text(claims.get("email")) if is_verified else ""


def _single(value: object) -> object:
    """A directory's attribute may come as a list of one."""
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _text(value: object) -> str:
    """A claim as one line, or nothing."""
    value = _single(value)
    text = str(value).strip() if type(value) in (str, int) else ""
    return text if len(text) <= 254 and printable(text) == text else ""
