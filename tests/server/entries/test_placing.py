"""What placing, moving and removing people does to rows, deadlines, bots and privacy."""

from sqlalchemy import select

from referee_server.db import Contest, Invitation, Member, StaffMember, StaffRole, User
from tests.server.entries.test_roster import PAGE, bring, listed, send
from tests.server.entries.test_teams import ENTRANTS, place, remove
from tests.support.classroom import FAR_OFF, this_moment

IVY = "name,id,email\nIvy Ito,9,ivy@uni.edu"


def name_account(room, name, real_name, email=""):
    room.student(name)
    with room.changing() as db:
        user = db.scalar(select(User).filter_by(name=name))
        user.real_name, user.email = real_name, email


def extensions(room):
    with room.database.session() as db:
        return {each.user.name: each.entrant.extended_to for each in db.scalars(select(Member))}


def attach(room, name):
    (row,) = room.read(select(Invitation.id).filter_by(kind="roster"))
    room.organiser.does(f"{ENTRANTS}/attach/{row}", name=name)
    return row


def test_placing_someone_tells_the_staff_only_their_user_name(room):
    owner = room.person("owner")
    with room.changing() as db:
        contest = db.scalar(select(Contest).filter_by(slug="class"))
        user = db.scalar(select(User).filter_by(name="owner"))
        contest.staff.append(StaffMember(user=user, role=StaffRole.OWNER))
    for name in ("ivy", "jo"):
        name_account(room, name, f"Hidden {name}", f"hidden-{name}@uni.edu")
    room.close_after("a")
    owner.does(ENTRANTS, name="ivy", team="")
    extension = {"user": "jo", "deadline": this_moment()}
    assert owner.api("POST", "contests/class/extensions", json=extension).status_code == 200
    room.settle()
    for path in ("entrants", "dashboard", "final/1/grades.csv"):
        page = owner.get(f"/contests/class/{path}").text
        assert "ivy" in page and "Hidden " not in page and "hidden-" not in page
    assert "hidden" not in str(owner.json("contests/class/grades")).lower()
    probe = "name,email\nHidden ivy,hidden-ivy@uni.edu"
    assert "member ivy" not in owner.post(PAGE, text=probe).text
    assert "member ivy" in room.organiser.post(PAGE, text=probe).text
    room.enter_late("jo")
    assert "hidden-jo@" in owner.get(ENTRANTS).text


def test_a_row_is_attached_to_an_account_and_outlasts_a_removal(each_room):
    room = each_room
    name_account(room, "ivy", "Ivy Ito")
    room.close_after("ivy")
    assert "the member ivy has this name" in bring(room, IVY)["people"][0]["notes"][0]
    assert "Attach to an account" in room.organiser.get(ENTRANTS).text
    row = attach(room, "ivy")
    before = room.grades()
    assert list(before) == ["ivy"] and before["ivy"]["email"] == "ivy@uni.edu"
    room.organiser.does(f"{ENTRANTS}/detach/{row}")
    assert len(room.grades()) == 2
    attach(room, "ivy")
    for is_listed_again in (False, True):
        remove(room, "ivy")
        assert listed(room) == []
        if is_listed_again:
            bring(room, IVY)
        place(room, "ivy")
        assert room.grades() == before and len(listed(room)) == 1


def test_a_move_gives_no_extension_away_and_undoing_it_restores_the_deadline(room):
    place(room, "fay", "Blue")
    place(room, "red", "Red")
    room.change(deadline=this_moment())
    room.extend("fay", FAR_OFF)
    room.upload("fay")
    for name, team, expected in [
        ("fay", "Red", {"fay": None, "red": None}),
        ("fay", "Blue", {"fay": FAR_OFF, "red": None}),
        ("red", "Blue", {"fay": FAR_OFF, "red": FAR_OFF}),
        ("red", "Red", {"fay": FAR_OFF, "red": None}),
    ]:
        place(room, name, team)
        assert f"The deadline of {name} changes" in room.organiser.get(ENTRANTS).text
        assert extensions(room) == expected
    remove(room, "fay")
    place(room, "fay")
    assert extensions(room)["fay"] == FAR_OFF


def test_a_preview_names_the_bots_and_deadlines_that_a_roster_changes(each_room):
    room = each_room
    for name in ("di", "hal", "lu"):
        name_account(room, name, "", f"{name}@uni.edu")
        place(room, name)
    room.close_after("di")
    room.extend("lu", FAR_OFF)
    roster = "email,team\nhal@uni.edu,Green\ndi@uni.edu,{}\nlu@uni.edu,{}"
    bring(room, roster.format("Green", ""))
    regrouped = roster.format("Lime", "Green")
    moves, alone, deadline = warnings = send(room, regrouped, "?preview=true").json["warnings"]
    assert moves == "di-bot moves from Green to Lime."
    assert alone == "This leaves hal with no entry." and "deadline of lu changes" in deadline
    assert moves in room.organiser.post(PAGE, text=regrouped).text
    assert bring(room, regrouped)["warnings"] == warnings


def test_a_login_with_and_without_its_domain_may_be_one_person(room):
    bring(room, "name,username\nAn Ng,ang")
    moodle = "name,username\nAn Ng,ang@uni.edu"
    assert "may be the same" in send(room, moodle, "?preview=true").json["people"][0]["notes"][0]
    bring(room, moodle, by_name=True)
    assert listed(room) == [("An Ng", "ang@uni.edu", "")]
