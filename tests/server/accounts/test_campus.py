import io
import re
import socket
from urllib.parse import parse_qs, urlsplit

import pytest
from sqlalchemy import select, update

from referee.basics.errors import WrongSetUp
from referee_server.db import CampusIdentity, Invitation, Member, User
from referee_server.settings import load_settings
from tests.support.campus import running_campus
from tests.support.classroom import Classroom
from tests.support.local import Person
from tests.support.site import PASSWORD

FINISH = "/login/campus/account"
ADA = "ada@example.edu"


@pytest.fixture(scope="module")
def campus():
    with running_campus() as running:
        yield running


@pytest.fixture
def room(tmp_path, campus):
    return Classroom(tmp_path, settings=campus.settings, is_public=False)


def first_login(campus, room, name, back="", **claims):
    person = Person(room.app)
    assert campus.send(person, name, back, **claims).location == FINISH
    person.does(FINISH, name=name)
    return person


def name_of(person):
    found = re.search(r"Log out<[^>]+> (\S+?)<", person.get("/").text)
    return found and found[1]


def is_in(person, slug="class"):
    return person.get(f"/contests/{slug}").status_code == 200


def bring_in(room, slug, text):
    file = (io.BytesIO(text.encode()), "roster.csv")
    answer = room.organiser.api("POST", f"contests/{slug}/roster", data={"file": file})
    assert answer.status_code == 200, answer.text


def test_a_row_is_found_by_a_verified_address_or_by_an_id(campus, room):
    cases = [
        ({"email": "One@example.edu"}, {"email": "one@EXAMPLE.edu"}),
        ({"student_id": "1002"}, {"student_number": 1002}),
        ({"identifiers": {"sis_login_id": "three"}}, {"student_number": ["Three"]}),
        ({"identifiers": {"username": "4@example.edu"}}, {"email": "4@example.edu"}),
        ({"email": "5@x.edu"}, {"email": "5@x.edu", "email_verified": None, "xms_edov": True}),
    ]
    for number, (row, claims) in enumerate(cases):
        link = campus.list_in(room, **row)
        person = first_login(campus, room, f"student{number}", **claims)
        assert is_in(person) and person.get(link).location == "/contests/class"
        assert room.visitor.get(link).status_code == 410
    secret = re.search(r"rfr_[\w-]+", person.post("/account/tokens").text)[0]
    assert Person(room.app, token=secret).json("me")["name"] == "student4"
    for password in ("", "a guess"):
        asked = {"name": "student4", "password": password}
        assert room.visitor.api("POST", "tokens", json=asked).status_code in (401, 422)


def test_nobody_else_gets_a_row_or_an_account(campus, room):
    campus.list_in(room, email="kim@example.edu", identifiers={"id": "77"})
    for claims, why in [
        ({"email": "kim@example.edu", "email_verified": False}, "not verified your"),
        ({"email": "kim@example.edu", "email_verified": "false"}, "not verified your"),
        ({"email": "\N{KELVIN SIGN}im@example.edu"}, "No roster here has"),
        ({"student_number": "77"}, "No roster here has the student id 77"),
        ({"student_number": ""}, "no address or id"),
    ]:
        answer = campus.send(room.visitor, "stranger", **claims)
        assert answer.status_code == 403 and why in answer.text
        assert room.visitor.post(FINISH, name="stranger").status_code == 400
    campus.list_in(room, student_id="1")
    answer = campus.send(room.visitor, "kim", email="kim@example.edu", student_number="1")
    assert "Two rows" in answer.text and len(room.read(select(User))) == 1


def test_a_forwarded_link_gives_nobody_a_row_that_the_campus_contradicts(campus, room):
    link = campus.list_in(room, email="gus@example.edu", student_id="0007")
    for claims in ({"email": "zed@example.edu"}, {"student_number": "8"}):
        assert "for someone else" in campus.send(room.visitor, "zed", link, **claims).text
    room.organiser.does("/organise/sign-up", open="yes")
    zed = first_login(campus, room, "zed", email="zed@example.edu")
    assert "for someone else" in zed.post(link).text and not is_in(zed)
    # Neither an address elsewhere nor a login name says that the row is not his.
    assert is_in(first_login(campus, room, "gus", link, email="g@x.edu", student_number="gus"))


def test_an_id_sent_as_a_number_finds_its_zeros_unless_that_is_ambiguous(campus, room):
    for student_id in ("0002", "03", "003"):
        campus.list_in(room, student_id=student_id)
    for sent in ("2", 3):
        assert campus.send(room.visitor, "other", student_number=sent).status_code == 403
    assert is_in(first_login(campus, room, "two", student_number=2))


def test_the_log_says_why_nothing_matched_and_holds_no_values(campus, room, caplog):
    campus.send(room.visitor, "ada", email=ADA, email_verified=False, student_no="31337")
    (line,) = [each for each in caplog.messages if "matched no roster" in each]
    assert "not verified" in line and "no id came in student_number" in line
    assert "student_no" in line and ADA not in line and "31337" not in line


def test_scopes_may_have_commas(tmp_path, campus):
    room = Classroom(tmp_path, settings=campus.settings | {"oidc_scopes": "email,profile"})
    asked = parse_qs(urlsplit(room.visitor.get("/login/campus").location).query)
    assert asked["scope"] == ["openid email profile"]


def test_a_password_user_at_the_class_link_is_offered_the_campus(campus, room):
    campus.list_in(room, email=ADA)
    room.student("ada")
    ada = room.log_in("ada")
    for page in ("/contests/class", "/contests/nothing"):
        answer = ada.get(page)
        assert answer.status_code == 404 and f"/login/campus?next={page}" in answer.text
    campus.send(ada, "ada", "/contests/class", email=ADA)
    assert ada.does(FINISH) == "/contests/class" and is_in(ada)
    text = ada.get("/contests/nothing").text
    assert "/login/campus" not in text and "ask your teacher" in text


def test_a_new_user_cannot_take_the_name_of_a_team(campus, room):
    campus.list_in(room, team="Ivy")
    room.organiser.does("/organise/sign-up", open="yes")
    for name in ("ivy", "lvy"):
        assert (
            "too much like one" in room.visitor.post("/sign-up", name=name, password=PASSWORD).text
        )


def test_a_typed_address_never_opens_an_account(campus, room):
    room.student("mallory")
    mallory = room.log_in("mallory")
    mallory.does("/account", email=ADA)
    mallory.does(campus.list_in(room, "durak", email=ADA))
    assert "taken your place" in campus.send(room.visitor, "ada", email=ADA).text
    assert name_of(room.visitor) is None
    campus.list_in(room, email=ADA)
    ada = first_login(campus, room, "ada", email=ADA)
    assert name_of(ada) == "ada" and is_in(ada) and not is_in(mallory)
    # The campus gives the address to someone new, and Ada another.
    assert campus.send(room.visitor, "newcomer", email=ADA).status_code == 409
    campus.send(again := Person(room.app), "ada", email="lovelace@example.edu")
    assert name_of(again) == "ada"


def test_a_later_roster_finds_those_who_have_logged_in(campus, room):
    room.organiser.does("/organise/sign-up", open="yes")
    ada = first_login(campus, room, "ada", email=ADA)
    bob = first_login(campus, room, "bob", email="bob@example.edu")
    with room.changing() as db:
        db.execute(update(CampusIdentity).filter_by(subject="bob").values(confirmed_at=0))
    bring_in(room, "class", f"name,email\nAda L,{ADA}\nBob B,bob@example.edu")
    assert is_in(ada) and not is_in(bob)
    campus.send(bob, "bob", email="bob@example.edu")
    assert is_in(bob)

    room.organiser.does("/contests/durak/entrants", name="ada", team="Aces")
    team = select(Member.entrant_id).filter_by(contest_id=2)
    before = room.read(team)
    bring_in(room, "durak", f"name,email\nAda L,{ADA}")
    (row,) = room.read(select(Invitation).filter_by(contest_id=2))
    assert row.user_id and [row.entrant_id] == room.read(team) == before


def test_a_roster_believes_the_campus_and_not_a_typed_address(campus, room):
    room.organiser.does("/organise/sign-up", open="yes")
    first_login(campus, room, "ada", email=ADA)
    first_login(campus, room, "eve", email="eve@example.edu").does("/account", email="b@x.edu")
    room.student("mallory")
    room.log_in("mallory").does("/account", email=ADA)
    for name in ("eve", "mallory"):
        room.organiser.does("/contests/class/entrants", name=name)
    bring_in(room, "class", f"name,email\nAda L,{ADA}\nBob B,b@x.edu")
    assert room.read(select(User.name).join(Invitation)) == ["ada"]


def test_an_invitation_link_makes_one_account_for_each_use(campus, room):
    room.organiser.does("/organise", contest="class", days=1, uses=1)
    link = re.search(r"/join/[\w-]+", room.organiser.get("/organise").text)[0]
    assert campus.send(room.visitor, "second", link).location == FINISH
    assert is_in(first_login(campus, room, "first", link))
    assert room.visitor.post(FINISH, name="second").status_code == 410


def test_a_password_account_is_linked_only_once_its_owner_confirms(campus, room):
    room.student("ada")
    ada = room.log_in("ada")
    assert campus.send(ada, "s1").location == FINISH and not room.read(select(CampusIdentity))
    ada.does(FINISH)
    campus.send(ada, "s2")
    assert "another campus login already" in ada.post(FINISH).text
    assert "belongs to another account" in campus.send(room.organiser, "s1").text
    campus.send(room.visitor, "s1")
    assert name_of(room.visitor) == name_of(room.log_in("ada")) == "ada"

    room.organiser.does("/organise/people/2/suspension", suspended="yes")
    assert "is suspended" in campus.send(Person(room.app), "s1").text
    room.organiser.does("/organise/people/2/suspension", suspended="no")
    reset = re.search(r"/reset/[\w-]+", room.organiser.post("/organise/people/2/reset").text)[0]
    ada.does(reset, password=PASSWORD)
    assert campus.send(Person(room.app), "s1").status_code == 403


def test_an_answer_counts_once_and_only_in_the_browser_that_asked(campus, room):
    campus.list_in(room, email=ADA)
    asked = parse_qs(urlsplit(room.visitor.get("/login/campus").location).query)
    assert asked["code_challenge_method"] == ["S256"]
    assert {"state", "nonce", "code_challenge"} <= asked.keys()
    way_back = campus.way_back_for(room.visitor, "ada", email=ADA)
    assert Person(room.app).get(way_back).status_code == 400
    assert room.visitor.get(way_back).location == FINISH
    assert room.visitor.get(way_back).status_code == 400

    way_back = campus.way_back_for(room.visitor, "ada", email=ADA)
    with room.visitor.client.session_transaction() as session:
        for key in [each for each in session if each.startswith("_state")]:
            session[key] = session[key] | {"data": session[key]["data"] | {"nonce": "another"}}
    assert "login failed" in room.visitor.get(way_back).text


def test_passwords_work_while_the_provider_is_down(tmp_path, campus):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and it takes no connection
        issuer = f"http://127.0.0.1:{closed.getsockname()[1]}"
        room = Classroom(tmp_path, settings=campus.settings | {"oidc_issuer": issuer})
        answer = room.visitor.get("/login/campus")
    assert answer.status_code == 503 and "be reached just now" in answer.text
    assert name_of(room.log_in("teacher")) == "teacher"


@pytest.mark.parametrize(("scheme", "named"), [("http", "ISSUER"), ("https", "CLIENT_SECRET")])
def test_unsafe_or_partial_settings_are_named(monkeypatch, scheme, named):
    monkeypatch.setenv("REFEREE_OIDC_ISSUER", f"{scheme}://idp.example.edu")
    monkeypatch.setenv("REFEREE_OIDC_CLIENT_ID", "referee")
    with pytest.raises(WrongSetUp, match=f"REFEREE_OIDC_{named}"):
        load_settings()


def test_a_visitor_is_asked_to_log_in_and_learns_nothing(room):
    room.student("ada")
    room.organiser.does("/contests/class/entrants", name="ada")
    version = room.upload("ada")
    room.settle()
    pages = [
        rule.build(dict.fromkeys(rule.arguments, 1) | {"slug": "class"}, append_unknown=False)[1]
        for rule in room.app.url_map.iter_rules()
        if rule.rule.startswith("/contests/<slug>") and "GET" in rule.methods
    ]
    assert len(pages) > 15
    pages += [page.replace("class", "nothing") for page in pages]
    pages += [f"/versions/{version}", "/versions/999", "/bots/9", "/matches/1", "/matches/9999"]
    for page in pages:
        assert room.visitor.get(page).location == f"/login?next={page}"
    for slug in ("class", "nothing"):
        assert room.visitor.api("GET", f"contests/{slug}").status_code == 404
    page = "/contests/class/matches?page=2"
    login = room.visitor.get(page).location
    assert room.visitor.does(login, name="ada", password=PASSWORD) == page
    assert room.visitor.get("/contests/nothing").status_code == 404
