import html
import re

import pytest
from sqlalchemy import select

from referee_server.db import Entrant, Invitation
from tests.support.classroom import FAR_OFF, this_moment

TEAM = "/contests/class/team"


@pytest.fixture
def people(room):
    room.change(team_size=3)
    for name in "abc":
        room.student(name)
    return [room.log_in(name) for name in "abc"]


def offer_to(person):
    """The fields of the button that accepts an invitation."""
    return dict(re.findall(r'name="(number|members)" value="(.*?)"', person.get(TEAM).text))


def accept(person):
    return person.post(f"{TEAM}/accept", **offer_to(person))


def pair(first, second):
    first.does(TEAM, team="Owls")
    first.does(f"{TEAM}/invite", name=second.name)
    return accept(second)


def reads(person, version):
    return person.get(f"/versions/{version}/file").status_code == 200


def owners(room):
    room.settle()
    return {
        name: row["owner"] for name, row in room.organiser.board("class").items() if "-" in name
    }


def says(answer, words):
    return answer.status_code >= 400 and words in html.unescape(answer.text)


def test_it_is_off_until_an_owner_sets_a_size(room):
    room.student("a")
    assert says(room.log_in("a").post(TEAM, team="Owls"), "only the staff make teams")
    assert room.read(select(Entrant)) == []


def test_nobody_reads_code_until_everyone_has_agreed(room, people):
    a, b, c = people
    mine, theirs = room.upload("a"), room.upload("b")
    a.does(TEAM, team="Owls")
    assert says(b.post(TEAM, team=" owls"), "taken") and says(b.post(TEAM, team="c"), "taken")
    a.does(f"{TEAM}/invite", name="b")
    assert not reads(a, theirs) and not reads(b, mine)
    offer = offer_to(b)
    assert c.post(f"{TEAM}/accept", **offer).status_code == 404
    b.does(f"{TEAM}/accept", **offer)
    assert reads(a, theirs) and reads(b, mine)

    b.does(f"{TEAM}/invite", name="c")
    assert not offer_to(c) and "waiting for a to agree" in a.get(TEAM).text
    a.does(f"{TEAM}/invite", name="c")
    assert says(c.post(f"{TEAM}/accept", **offer), "have changed")
    assert accept(c).status_code == 303 and reads(c, mine)
    assert says(a.post(f"{TEAM}/invite", name="teacher"), "up to 3 people")


def test_an_invitation_can_be_declined_or_taken_back_and_ends_with_its_team(people):
    a, b, _ = people
    a.does(TEAM, team="Owls")
    for person, act in ((b, "decline"), (a, "take-back"), (a, "leave")):
        a.does(f"{TEAM}/invite", name="b")
        offer = offer_to(b)
        person.does(f"{TEAM}/{act}", name="b", **offer)
        assert b.post(f"{TEAM}/accept", **offer).status_code == 404
    a.does(TEAM, team="Owls")
    assert not offer_to(b)


@pytest.mark.parametrize("leaver", [0, 1])
def test_each_gets_their_own_bot_back(room, people, leaver):
    room.upload("a")
    room.upload("b")
    pair(*people[:2])
    assert owners(room) == {"a-bot": "Owls"}
    people[leaver].does(f"{TEAM}/leave")
    assert (
        owners(room) == [{"a-bot": "a", "b-bot": "Owls"}, {"a-bot": "Owls", "b-bot": "b"}][leaver]
    )


def test_what_the_team_has_uploaded_stays_with_it(room, people):
    a, b, _ = people
    room.upload("a")
    pair(a, b)
    version = room.upload("b", "a-bot")
    a.does(f"{TEAM}/leave")
    assert owners(room) == {"a-bot": "Owls"} and not reads(a, version)


def test_the_pages_say_what_joining_and_leaving_do_to_bots(room, people):
    a, b, c = people

    def question(person):
        return re.search(r'data-confirm="(Leave.*?)"', person.get(TEAM).text)[1]

    c.does(TEAM, team="Foxes")
    assert question(c) == "Leave Foxes?"
    room.upload("a")
    room.upload("b")
    a.does(TEAM, team="Owls")
    a.does(f"{TEAM}/invite", name="b")
    assert "Owls invites you" in b.get("/contests/class").text
    assert "Joining withdraws b-bot" in b.get(TEAM).text
    accept(b)
    page = b.get("/contests/class").text
    assert "no room for b-bot" in page and "invites you" not in page
    assert "You take a-bot" in question(a)
    room.upload("b", "a-bot")
    assert "keeps a-bot" in question(a) and "nothing handed in" in question(a)


def test_a_team_is_no_way_round_the_deadline(room, people):
    a, b, c = people
    room.change(deadline=FAR_OFF - 1)
    a.does(TEAM, team="Owls")
    a.does(f"{TEAM}/invite", name="b")
    room.extend("b", FAR_OFF)
    assert says(accept(b), "different deadlines")
    assert says(a.post(f"{TEAM}/invite", name="b"), "Only the staff can add b")
    a.does(f"{TEAM}/invite", name="c")
    offer = offer_to(c)
    room.close_after("a")
    for answer in (c.post(f"{TEAM}/accept", **offer), b.post(TEAM, team="Late")):
        assert says(answer, "deadline has passed")
    assert says(a.post(f"{TEAM}/leave"), "deadline has passed")


def test_nobody_joins_for_a_milestone_that_has_passed(room, people):
    milestone = {"name": "First", "points": 5, "deadline": this_moment()}
    room.change(deadline=FAR_OFF, rubric={"milestones": [milestone]})
    assert says(people[0].post(TEAM, team="Owls"), "deadline has passed")


def test_a_link_from_the_roster_takes_nobody_out_of_their_team(room, people):
    a, b, _ = people
    pair(a, b)
    room.organiser.does("/contests/class/entrants/roster", text="name\nBo Birch", confirmed="y")
    (secret,) = room.read(select(Invitation.secret).filter_by(kind="roster"))
    b.does(f"/join/{secret}")
    assert room.read(select(Entrant.team)) == ["Owls"] and reads(b, room.upload("a"))


def test_leaving_and_coming_back_buys_no_uploads(room, people):
    a, b, _ = people
    room.change(uploads_a_day=1)
    pair(a, b)
    room.upload("a")
    b.does(f"{TEAM}/leave")
    room.upload("b")
    a.does(f"{TEAM}/invite", name="b")
    assert says(accept(b), "uploads in 24 hours")


def test_nobody_escapes_or_joins_a_disqualification(room, people):
    a, b, c = people
    pair(a, b)
    room.upload("a")
    for member in (a, b):
        member.does(f"{TEAM}/invite", name="c")
    room.act_on("a-bot", "disqualify")
    assert says(b.post(f"{TEAM}/leave"), "disqualified") and says(accept(c), "disqualified")


def test_the_staffs_teams_and_the_students_are_kept_apart(room, people):
    a, b, _ = people
    room.change(team_size=2)
    a.does(TEAM, team="Owls")
    a.does(f"{TEAM}/invite", name="b")
    offer = offer_to(b)
    assert "Invite someone" not in a.get(TEAM).text
    room.organiser.does("/contests/class/entrants", name="b", team="Set")
    assert "Invite someone" in a.get(TEAM).text
    assert says(b.post(f"{TEAM}/accept", **offer), "only they can change it")
    assert says(a.post(f"{TEAM}/invite", name="b"), "The staff put b in a team")
    roster = "name,email,team\nDi Dale,di@example.org,Set"
    room.organiser.does("/contests/class/entrants/roster", text=roster, confirmed="y")
    assert "Di Dale" in b.get(TEAM).text
    assert says(b.post(f"{TEAM}/leave"), "only they can change it")
    roster = "name,email,team\nCy,cy@example.org,Owls"
    answer = room.organiser.post("/contests/class/entrants/roster", text=roster, confirmed="y")
    assert says(answer, "Students made a team Owls")
