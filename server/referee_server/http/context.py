"""A request's database session, what its sender may do, and the site that it came to."""

from dataclasses import dataclass
from typing import Any

from celery import Celery
from flask import Flask, current_app, g, request, url_for
from flask_login import LoginManager, current_user
from sqlalchemy import select
from sqlalchemy.orm import Session

from referee_sandbox.cache import Cache
from referee_server.db import Contest, Database, Revision, Role, User
from referee_server.services.accounts import accounts, privacy
from referee_server.services.accounts.access import Access
from referee_server.services.code.similar import SimilarityReports
from referee_server.services.matches import broker
from referee_server.services.operations.founding import cache_of
from referee_server.services.refusals import Refused
from referee_server.settings import Settings


@dataclass
class Site:
    settings: Settings
    database: Database
    cache: Cache
    celery: Celery
    similarity: SimilarityReports


def set_up(app: Flask, settings: Settings, database: Database) -> None:
    cache = cache_of(settings)
    cache.clear_abandoned()
    app.extensions["referee"] = Site(
        settings, database, cache, broker.make_celery(settings), SimilarityReports(database, cache)
    )
    LoginManager(app).user_loader(lambda key: db().scalar(select(User).filter_by(session_key=key)))
    app.teardown_appcontext(lambda _: g.pop("db").close() if "db" in g else None)


def site() -> Site:
    found: Site = current_app.extensions["referee"]
    return found


def db() -> Session:
    if "db" not in g:
        g.db = site().database.session()
    session: Session = g.db
    return session


def is_for_scripts() -> bool:
    """Whether this is an API request, which logs in by token alone and gets JSON errors."""
    return request.path.startswith("/api/") or request.path in ("/healthz", "/metrics")


def access() -> Access:
    if "access" not in g:
        user = _user_of_token() if is_for_scripts() else _user_of_session()
        privacy.note_reader(db(), user)
        g.access = Access(db(), user, is_changing=request.method not in ("GET", "HEAD"))
    found: Access = g.access
    return found


def revision_of(slug: str, number: int) -> Revision:
    return access().revision(access().contest(slug), number)


def contest_of_request() -> Contest:
    """For a staff page: the contest that its address names, by `slug` or by a bot's `number`."""
    access().logged_in()
    named = request.view_args or {}
    return (
        access().contest(named["slug"])
        if "slug" in named
        else access().bot(named["number"]).contest
    )


def _user_of_session() -> User | None:
    return current_user._get_current_object() if current_user.is_authenticated else None


def _user_of_token() -> User | None:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        return None
    if not (user := accounts.user_of_token(db(), secret.strip())):
        raise Refused("That token is not known here, or has been revoked.", 401)
    accounts.require_not_suspended(user)
    return user


def wake(role: Role = Role.MATCHES) -> None:
    broker.wake(site().celery, role)


def full_url(endpoint: str, **values: Any) -> str:
    if public := site().settings.public_url:
        return public.rstrip("/") + url_for(endpoint, **values)
    return url_for(endpoint, _external=True, **values)
