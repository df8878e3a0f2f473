"""A real OpenID Connect provider on loopback, and logins at it.

with running_campus() as campus:
    site = Site(folder, **campus.settings)  # or Local, or Classroom(settings=...)
    campus.log_in(visitor, "ada", email="ada@example.edu")
"""

import os
import threading
from contextlib import contextmanager
from importlib.metadata import version
from operator import attrgetter
from unittest.mock import patch
from urllib.parse import urlsplit

import oidc_provider_mock
import requests
from authlib.integrations.flask_oauth2.requests import FlaskOAuth2Request
from jinja2 import ChoiceLoader, DictLoader
from packaging.version import Version
from sqlalchemy import select
from werkzeug.serving import make_server

from referee_server.db import Contest
from referee_server.services.entries.entrants import new_entrant, team_named
from referee_server.services.entries.invitations import new_invitation

ID_CLAIM = "student_number"
# In place of the provider's own, which fetches its styles from the internet.
_PLAIN_PAGE = '<!doctype html><link rel="icon" href="data:,">{% block content %}{% endblock %}'


class Campus:
    def __init__(self, url):
        self.url = url
        self.settings = {
            "oidc_issuer": url,
            "oidc_client_id": "referee",
            "oidc_client_secret": "a secret",
            "oidc_id_claim": ID_CLAIM,
        }

    def enrol(self, subject, **claims):
        """An address counts as verified unless the claims say otherwise."""
        claims = {"email_verified": True} | claims
        requests.put(f"{self.url}/users/{subject}", json=claims, timeout=30).raise_for_status()

    @staticmethod
    def list_in(site, slug="class", team=None, **row):
        """Puts a row on a contest's roster, and returns its link."""
        with site.changing() as db:
            contest = db.scalar(select(Contest).filter_by(slug=slug))
            entrant = team_named(db, contest, team) if team else new_entrant(db, contest)
            place = {"contest_id": contest.id, "entrant_id": entrant.id}
            return f"/join/{new_invitation(db, 'roster', uses_left=1, **place, **row).secret}"

    def open_in(self, visitor, link="your campus account"):
        """Follows the link on the Visitor's page to the provider's form."""
        visitor.other_sites.append(self.url)
        visitor.click(link, "link")

    def log_in(self, visitor, subject, user_name=None, **claims):
        """From the login page, or any other with the link. A first login needs a `user_name`."""
        self.enrol(subject, **claims)
        self.open_in(visitor)
        field = visitor.page.locator("input[name=sub]:visible")
        field.fill(subject)
        field.press("Enter")
        visitor.page.wait_for_url(f"{visitor.url}/**")
        if user_name:
            visitor.fill({"User name": user_name})
            visitor.click("Make the account")
            visitor.sees(f"Welcome, {user_name}")

    def way_back_for(self, person, subject, back="", **claims):
        """With no browser: the address to which the provider sends a `Person` back."""
        self.enrol(subject, **claims)
        there = person.get(f"/login/campus?next={back}").location
        answer = requests.post(there, {"sub": subject}, allow_redirects=False, timeout=30)
        return "{0.path}?{0.query}".format(urlsplit(answer.headers["Location"]))

    def send(self, person, subject, back="", **claims):
        """The site's answer when they come back."""
        return person.get(self.way_back_for(person, subject, back, **claims))


def _mend_old_provider():
    """It was written for an older Authlib, and its last release for Python 3.11 more so."""
    for name in ("redirect_uri", "data"):
        setattr(FlaskOAuth2Request, name, property(attrgetter(f"payload.{name}")))
    if Version(version("oidc-provider-mock")) >= Version("0.4"):
        return
    signer = oidc_provider_mock._app.OpenIDCode
    signer.resolve_client_private_key = lambda self, _: self.get_jwt_config(None)["key"]
    signer.get_client_claims = lambda self, client: {
        "iss": self.get_jwt_config(None)["iss"],
        "aud": [client.id],
    }


@contextmanager
def running_campus():
    _mend_old_provider()
    app = oidc_provider_mock.app(require_nonce=True)
    app.jinja_loader = ChoiceLoader([DictLoader({"_base.html": _PLAIN_PAGE}), app.jinja_loader])
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    with patch.dict(os.environ, AUTHLIB_INSECURE_TRANSPORT="1"):  # the provider's, for plain HTTP
        try:
            yield Campus(f"http://localhost:{server.server_port}")
        finally:
            server.shutdown()
