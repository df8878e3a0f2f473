"""The requests with which staff script a contest."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import joinedload, selectinload

from referee_server.api import organising_schemas as schemas
from referee_server.api.blueprint import api, for_founders, for_owners, for_staff
from referee_server.api.contests import REPORTED, described
from referee_server.api.schemas import BotSchema, ContestSchema, RevisionSchema
from referee_server.db import Bot, Revision, Version, writing
from referee_server.http.context import access, db, site, wake
from referee_server.services.accounts import accounts
from referee_server.services.contests import settings
from referee_server.services.entries import deadlines, disqualification, entrants
from referee_server.services.operations import contest_setup, retiring
from referee_server.services.refusals import Refused
from referee_server.services.stages import final, revisions


@contextmanager
def _changing(*, preview: bool) -> Iterator[None]:
    with writing(db()):
        yield
        if preview:
            db().rollback()


def _shut_out_row(shut_out: deadlines.ShutOut) -> dict[str, Any]:
    row = shut_out._asdict()
    if not shut_out.days_late:
        del row["days_late"]
    return row


def _drop_ignored(given: dict[str, Any]) -> None:
    """So that an answer may be sent back as it is."""
    for name in ("edition", "is_archived", "shut_out", "package_versions", *REPORTED):
        given.pop(name, None)


@api.post("/contests")
@for_founders
@api.input(schemas.NewContestSchema, arg_name="given")
@api.output(ContestSchema, 201)
def add_contest(given: dict[str, Any]) -> dict[str, Any]:
    """Make a contest, with the usual house bots. Only `slug` is needed."""
    slug = given.pop("slug")
    _drop_ignored(given)
    columns = {"title": slug, **given}
    columns["rules"] = settings.read_rules({"game": "battle", **given.get("rules", {})})
    with writing(db()):
        contest = contest_setup.found_contest(
            db(), site().cache, access().logged_in(), slug, columns
        )
    return described(contest)


@api.patch("/contests/<slug>")
@for_owners
@api.input(schemas.ContestChangesSchema, arg_name="given")
@api.input(schemas.PreviewSchema, location="query", arg_name="asked")
@api.output(schemas.ChangedContestSchema)
def change_contest(slug: str, given: dict[str, Any], asked: dict[str, bool]) -> dict[str, Any]:
    """Change some of a contest's settings. `shut_out` has the bots whose uploads become late."""
    contest = access().contest(slug)
    is_archived = given.get("is_archived")
    _drop_ignored(given)
    if given.pop("slug", contest.slug) != contest.slug:
        raise Refused("A contest's slug can't be changed.")
    if "rules" in given:  # before the lock is taken, since new rules are tried out first
        given["rules"] = settings.changed_rules(contest.rules, given["rules"])
    with _changing(**asked):
        by = access().logged_in()
        shut_out = contest_setup.change_contest(db(), site().cache, by, contest, given)
        if is_archived:
            retiring.set_archived(db(), by, contest, is_archived=True)
        answer = described(contest)
    wake()
    return answer | {"shut_out": list(map(_shut_out_row, shut_out))}


@api.post("/contests/<slug>/extensions")
@for_staff
@api.input(schemas.ExtensionSchema, arg_name="given")
@api.input(schemas.PreviewSchema, location="query", arg_name="asked")
@api.output(schemas.GivenExtensionSchema)
def extend(slug: str, given: dict[str, Any], asked: dict[str, bool]) -> dict[str, Any]:
    """Give a user's team more time, entering them if need be. A null deadline takes it back."""
    contest = access().contest(slug)
    with _changing(**asked):
        user = accounts.user_named(db(), given["user"])
        entrant = entrants.admit(db(), contest, user)
        shut_out = deadlines.extend(db(), access().logged_in(), entrant, given["deadline"])
        answer = {"user": user.name, "team": entrant.team, "deadline": entrant.extended_to}
    return answer | {"shut_out": list(map(_shut_out_row, shut_out))}


@api.get("/contests/<slug>/bots")
@for_staff
@api.output(schemas.BotsSchema)
def bots_in(slug: str) -> dict[str, Any]:
    """All of a contest's bots, rated or not."""
    query = select(Bot).filter_by(contest_id=access().contest(slug).id).order_by(Bot.id)
    in_brief = selectinload(Bot.versions).load_only(Version.number, Version.status)
    query = query.options(joinedload(Bot.entrant), in_brief.lazyload(Version.bot))
    return {"bots": db().scalars(query).all()}


@api.post("/bots/<int:number>/disqualify")
@for_staff
@api.input(schemas.DisqualificationSchema, arg_name="given")
@api.output(BotSchema)
def disqualify(number: int, given: dict[str, str]) -> Bot:
    """Disqualify a bot's entrant, who is told the reason."""
    bot = access().bot(number)
    with writing(db()):
        disqualification.disqualify(db(), access().require_inside(bot), bot, given["reason"])
    return bot


@api.post("/bots/<int:number>/reinstate")
@for_staff
@api.output(BotSchema)
def reinstate(number: int) -> Bot:
    """Undo a disqualification."""
    bot = access().bot(number)
    with writing(db()):
        disqualification.reinstate(db(), access().require_inside(bot), bot)
    return bot


@api.post("/contests/<slug>/final")
@for_owners
@api.output({}, 204)
def run_final(slug: str) -> str:
    """Play the final now, without waiting for extensions. If there is one, play it again."""
    contest = access().contest(slug)
    with writing(db()):
        final.run_now(db(), access().logged_in(), contest)
    return ""


@api.post("/contests/<slug>/final/<int:number>/publish")
@for_owners
@api.output(RevisionSchema)
def publish(slug: str, number: int) -> Revision:
    """Show a revision of the final to everyone who can see the contest."""
    revision = access().revision(access().contest(slug), number)
    with writing(db()):
        revisions.publish(db(), access().logged_in(), revision)
    return revision
