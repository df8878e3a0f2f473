import html
import io

import pytest
from sqlalchemy import inspect, select

from referee.games import find_game, game_names
from referee.games.registry import openspiel_names
from referee.tournament.rubric import Milestone, Rubric, Threshold
from referee_server.db import Act, Bot, Contest, Invitation
from referee_server.web.organise.option_fields import OptionFields
from tests.support import bots
from tests.support.forms import Fields, send_form


@pytest.mark.parametrize(
    ("preset", "expected"), [("class", (False, "players", 200)), ("open", (True, "everyone", 0))]
)
def test_a_preset(room, preset, expected):
    send_form(room.organiser, f"/organise/new?preset={preset}", title="New")
    made = room.organiser.json("contests/new")
    assert (made["is_public"], made["replays"], made["grading_games"]) == expected


def test_a_copy_has_every_setting_and_house_bot_and_no_people_dates_or_results(site):
    teacher = site.organiser
    site.set_contest("battle", is_paused=True)
    site.new_contest(about="# Project", options="open_cards=yes", languages=["python", "c"])
    teacher.does(
        "/contests/class/house", name="mine", file=(io.BytesIO(bots.source().encode()), "bot.py")
    )
    site.worker.drain()
    ids = {each["name"]: each["id"] for each in teacher.json("contests/class/bots")["bots"]}
    teacher.does(f"/bots/{ids['mine']}/role", elo="1200")
    teacher.api("POST", f"bots/{ids['search']}/withdraw")
    site.person("student")
    teacher.does("/contests/class/entrants", name="student")
    teacher.does("/contests/class/announcements", text="Last year's news")
    rubric = Rubric(
        thresholds=(Threshold("mine", 0.6, 10),),
        milestones=(Milestone("First", 5, 1e9),),
        late_days=2,
    )
    site.set_contest("class", rubric=rubric, deadline=2e9, opens_at=1e9, team_size=3)
    teacher.does("/contests/class/archive", archived="yes")

    assert send_form(teacher, "/organise/new?copy=class", slug="next").status_code == 303
    old, new = (site.read(select(Contest).filter_by(slug=slug))[0] for slug in ("class", "next"))
    names = [each.key for each in inspect(Contest).column_attrs]
    assert {name for name in names if getattr(old, name) != getattr(new, name)} == {
        *("id", "slug", "created_at", "opens_at", "deadline", "is_paused", "is_archived", "rubric")
    }
    assert (new.deadline, new.late_days, new.rubric.thresholds[0].bot) == (None, 2, "mine")
    assert [(each.name, each.deadline) for each in new.rubric.milestones] == [("First", None)]
    assert "student" not in teacher.get("/contests/next/entrants").text.partition("<tbody")[2]
    assert teacher.json("contests/next/announcements") == {"announcements": []}

    teacher.does("/contests/class/archive", archived="no")
    teacher.does("/contests/class/delete", slug="class")
    site.worker.drain()
    house = teacher.json("contests/next/bots")["bots"]
    assert {each["name"]: each["versions"][0]["status"] for each in house} == dict.fromkeys(
        ("random", "greedy", "mine"), "active"
    )
    assert site.read(select(Bot.pinned_elo).filter_by(name="mine")) == [1200]


def test_a_copy_keeps_the_packages_exact_versions(room):
    room.change(packages="cards")
    with room.changing() as db:
        db.scalar(select(Contest).filter_by(slug="class")).package_set.versions = {"cards": "1.0"}
    send_form(room.organiser, "/organise/new?copy=class", slug="next")
    assert room.organiser.json("contests/next")["package_versions"] == {"cards": "1.0"}


def test_only_its_staff_may_copy_a_contest(room):
    officer = room.person("officer")
    room.organiser.does("/contests/durak/staff", name="officer", role="owner")
    assert 'value="class">' not in officer.get("/organise/new").text
    assert officer.get("/organise/new?copy=class").status_code == 403
    assert officer.post("/organise/new?copy=class", title="Mine").status_code == 403
    assert send_form(officer, "/organise/new?copy=durak", slug="mine").status_code == 303


def test_options_are_fields_that_work_without_scripts(room):
    path = "/contests/class/settings"

    def options():
        return room.organiser.json("contests/class")["rules"]["options"]

    send_form(room.organiser, path, **{"option-open_cards": "y"})
    send_form(room.organiser, path, title="Left alone")
    assert options()["open_cards"] is True
    send_form(room.organiser, path, **{"option-open_cards": None})
    assert options()["open_cards"] is False

    shown = send_form(room.organiser, path, game="durak", show_options="y")
    assert "open_cards" in options() and Fields(shown.text).values["options_of"] == "durak"
    durak = Fields(shown.text).values.to_dict()
    refused = room.organiser.client.post(path, data=durak | {"option-max_turns": "-7"})
    assert refused.status_code == 422 and "max_turns must be" in refused.text
    room.organiser.client.post(path, data=durak | {"option-max_turns": "77"})
    assert options() == find_game("durak").read_options({"max_turns": 77})


def test_every_games_fields_give_its_defaults_when_left_alone(room):
    for game in (*game_names(), *openspiel_names()):
        sent = Fields(room.organiser.get(f"/organise/options?game={game}").text).values
        fields = OptionFields(game, {}, sent)
        assert fields.validate() and fields.changed() == {}, game
        assert len(list(fields)) == len(find_game(game).offered_options())


def test_the_log_tells_changes_in_words_and_so_it_does_those_of_the_first_release(room):
    room.change(deadline=4070908800, is_public=False, description="Long", rules={"move_ms": 50})
    with room.changing() as db:
        old = (
            "changed class: title from 'a, b' to \"it's to 5\", deadline from None to 4070912400.0,"
            " rules from {'game': 'durak', 'options': {'max_turns': 9}} to {'game': 'durak',"
            " 'options': {'max_turns': 12}}, languages from None to ['c', 'go']"
        )
        db.add(Act(text=old))
    log = html.unescape(room.organiser.get("/organise/log").text)
    for words in (
        "deadline from none to 1 Jan 2099, 00:00 UTC",
        "public from yes to no",
        "the assignment's text",
        "ms a move from 100 to 50",
        "title from “a, b” to “it's to 5”; deadline from none to 1 Jan 2099, 01:00 UTC;"
        " max turns from 9 to 12; languages from any to c, go",
    ):
        assert words in log


def test_an_invitation_to_an_archived_contest_cannot_be_withdrawn(site):
    site.organiser.does("/organise", contest="battle", days=1)
    links = select(Invitation.id).filter_by(kind="join")
    (number,) = site.read(links)
    withdrawal = f"/organise/invitations/{number}/withdraw"
    site.set_contest("battle", is_archived=True)
    site.organiser.post(withdrawal)
    assert site.read(links) == [number]
    site.set_contest("battle", is_archived=False)
    site.organiser.does(withdrawal)
    assert not site.read(links)
