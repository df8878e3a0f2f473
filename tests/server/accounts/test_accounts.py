import re

import pytest
from sqlalchemy import select, update

from referee_server.db import Invitation, User
from tests.support.local import Person
from tests.support.site import PASSWORD


def invitation(site, **fields):
    site.organiser.does("/organise", **{"contest": "", "days": 1} | fields)
    return re.search(r"/join/[\w-]+", site.organiser.get("/organise").text)[0]


def test_accounts_come_from_invitations_unless_sign_up_is_open(each_site):
    site = each_site
    assert site.visitor.post("/sign-up", name="first", password=PASSWORD).status_code == 403
    link = invitation(site, uses=1)
    assert site.visitor.post(link, name="TEACHER", password=PASSWORD).status_code == 409
    assert "8 to" in site.visitor.post(link, name="first", password="short").text
    site.visitor.does(link, name="first", password=PASSWORD)
    assert Person(site.app).post(link, name="second", password=PASSWORD).status_code == 410
    site.organiser.does("/organise/sign-up", open="yes")
    Person(site.app).does("/sign-up", name="second", password=PASSWORD)
    users = site.read(select(User).order_by(User.id))
    assert [user.is_organiser for user in users] == [True, False, False]
    assert all(user.password_hash.startswith("$argon2id") for user in users)


def test_an_old_link_runs_out(site):
    link = invitation(site)
    with site.changing() as db:
        db.execute(update(Invitation).values(expires_at=1))
    assert site.visitor.get(link).status_code == 410


def test_a_reset_link_works_once_and_shuts_the_old_holder_out(site):
    entrant = site.person("first")
    link = re.search(r"/reset/[\w-]+", site.organiser.post("/organise/people/2/reset").text)[0]
    assert site.visitor.get(link.replace("reset", "join")).status_code == 404
    site.visitor.does(link, password="a new password")
    assert (
        site.visitor.get("/account").status_code == 200
        and site.visitor.get(link).status_code == 404
    )
    assert (
        entrant.get("/account").status_code == 302 and entrant.api("GET", "me").status_code == 401
    )
    assert "reset the password of first" in site.organiser.get("/organise/log").text


def test_tokens_are_shown_once_and_can_be_revoked(site):
    entrant = site.person("first")
    secret = re.search(r"rfr_[\w-]+", entrant.post("/account/tokens", label="laptop").text)[0]
    script = Person(site.app, token=secret)
    assert script.json("me")["name"] == "first" and secret not in entrant.get("/account").text
    number = script.json("tokens")["tokens"][-1]["id"]
    assert site.organiser.post(f"/account/tokens/{number}/revoke").status_code == 404
    entrant.does(f"/account/tokens/{number}/revoke")
    assert script.api("GET", "me").status_code == 401


def test_a_form_needs_its_csrf_token_and_the_api_ignores_cookies(site):
    assert site.organiser.client.post("/organise/sign-up", data={"open": "yes"}).status_code == 400
    assert site.organiser.client.get("/api/v1/me").status_code == 401


@pytest.mark.parametrize(
    "back", ["//example.org", "https://example.org", "/\\example.org", "/\t/example.org"]
)
def test_a_login_never_leads_off_the_site(site, back):
    assert site.visitor.does(f"/login?next={back}", name="teacher", password=PASSWORD) == "/"


def test_guessing_is_slowed_without_locking_out_a_class_at_one_address(site):
    statuses = [
        site.visitor.post("/login", name="teacher", password="guess").status_code for _ in range(11)
    ]
    assert statuses == [401] * 10 + [429]
    guess = {"name": "Teacher", "password": PASSWORD}
    assert site.visitor.api("POST", "tokens", json=guess).status_code == 429
    for number in range(30):
        assert (
            site.visitor.post("/login", name=f"pupil{number}", password="typo").status_code == 401
        )
        site.person(f"pupil{number}")


def test_uploads_are_limited_for_each_user(site):
    eager, other = site.person("first"), site.person("second")
    assert [eager.send(b"").status_code for _ in range(61)] == [422] * 60 + [429]
    assert other.send().status_code == 202


def test_headers_and_cookies(site):
    answer = site.visitor.get("/login")
    assert "default-src 'none'" in answer.headers["Content-Security-Policy"]
    assert (
        "HttpOnly" in answer.headers["Set-Cookie"]
        and "SameSite=Lax" in answer.headers["Set-Cookie"]
    )
