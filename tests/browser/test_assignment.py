import time

from playwright.sync_api import expect

from tests.support import bots
from tests.support.site import Site

ASSIGNMENT = """# Project 3: a Durak player

Write a bot that **beats `greedy`**, alone or in a pair. Hand in a page on how it works, too.

## Marks

| what | points |
| --- | ---: |
| It passes its check | 40 |
| It wins 40% against `greedy` | 60 |

> Start early. The ladder shows where you stand.
"""


def test_from_a_new_contest_to_its_front_page(tmp_path, visit):
    with Site(tmp_path) as site:
        site.pause_the_first_contests()
        token = site.user("teacher", is_organiser=True)
        site.start("serve")
        teacher = visit(site.url)
        page = teacher.page
        devtools = page.context.new_cdp_session(page)
        devtools.send("Emulation.setTimezoneOverride", {"timezoneId": "America/Chicago"})
        page.goto("/organise/new")
        teacher.log_in("teacher")
        expect(page.get_by_label("Time zone")).to_have_value("America/Chicago")
        page.get_by_label("Open cards").check()
        teacher.fill({"Game": "durak", "Max turns": "12"})
        teacher.fill({"Game": "battle"})
        expect(page.get_by_label("Open cards")).to_be_checked()
        teacher.fill({"Game": "durak", "Title": "AI 101", "Assignment": ASSIGNMENT})
        teacher.fill({"Ladder: games": "12"})
        teacher.inspect("new-contest")
        teacher.click("Create the contest")
        teacher.sees("Max turns: 12")
        site.make_quick(games=12)

        site.set_contest("ai-101", deadline=time.time() + 9.2 * 86400)
        site.upload(token, "mine", bots.source(), "ai-101")
        teacher.click("Overview")
        teacher.click("Post an announcement")
        teacher.fill({"Announcement": "Office hours move to **room 12** this week."})
        teacher.click("Post it")
        teacher.sees("9 days, 4 hours left")
        expect(page.locator(".leaderboard")).to_contain_text("mine")
        teacher.inspect("front-page")
        teacher.click("Tutorial")
        teacher.sees("A rule of thumb")
