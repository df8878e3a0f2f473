"""Which version of a bot plays."""

from sqlalchemy import Select, delete, select, update
from sqlalchemy.orm import Session, joinedload, selectinload

from referee_server.db import Bot, Contest, Entrant, Match, Participant, Submission, User, Version
from referee_server.services import checks, queue, quota
from referee_server.services.contests import note_change, why_closed
from referee_server.services.refusals import Refused
from referee_server.services.site import log_act


def versions_in(contest: Contest) -> Select[Version]:
    return select(Version).where(Version.bot.has(contest_id=contest.id)).order_by(Version.id)


def active_versions(db: Session, contest: Contest) -> list[Version]:
    owners = selectinload(Bot.entrant)
    query = versions_in(contest).where(Version.status == "active")
    return list(db.scalars(query.options(joinedload(Version.bot).options(owners))))


def active_version(bot: Bot) -> Version | None:
    return next((version for version in bot.versions if version.status == "active"), None)


def bots_of(db: Session, entrant: Entrant | None) -> list[Bot]:
    if not entrant:
        return []
    return list(db.scalars(select(Bot).filter_by(entrant_id=entrant.id).order_by(Bot.id)))


def in_play(db: Session, entrant: Entrant) -> list[Bot]:
    """The bots that count towards an entrant's limit. One that never passed doesn't."""
    query = select(Bot).filter_by(entrant_id=entrant.id, is_withdrawn=False)
    return list(db.scalars(query.where(Bot.versions.any(Version.status != "failed"))))


def last_passing(db: Session, bot: Bot, until: float | None = None) -> Submission | None:
    query = select(Submission).join(Version).where(Version.bot_id == bot.id, Version.has_passed)
    if until is not None:
        query = query.where(Submission.received_at <= until)
    return db.scalar(query.order_by(Submission.received_at.desc(), Submission.id.desc()).limit(1))


def choose_active(db: Session, bot: Bot) -> None:
    """The order of upload decides, however the checks were ordered."""
    chosen = None if bot.is_withdrawn or bot.is_disqualified else last_passing(db, bot)
    for version in db.scalars(select(Version).filter_by(bot_id=bot.id, has_passed=True)):
        version.status = "active" if chosen and chosen.version_id == version.id else "retired"
    checks.review(db, bot)
    queue.drop_outdated(db)
    note_change(db, bot.contest_id)


def require_open(contest: Contest, entrant: Entrant | None, at: float) -> None:
    if why := why_closed(contest, entrant, at):
        raise Refused(why, 403)


def require_room(db: Session, contest: Contest, entrant: Entrant, bot: Bot | None) -> None:
    others = [each.name for each in in_play(db, entrant) if each is not bot]
    if len(others) >= contest.bots_each:
        raise Refused(
            f"This contest allows each entrant {contest.bots_each}, and you have"
            f" {', '.join(others)}. Upload under that name, or withdraw it first.",
            409,
            "name",
        )


def roll_back(db: Session, by: User, version: Version, at: float) -> None:
    bot = version.bot
    if version.status in ("checking", "failed"):
        raise Refused("Only a version that passed its check can play.", 409)
    if bot.is_disqualified:
        raise Refused("This bot has been disqualified.", 403)
    if bot.entrant:
        require_open(bot.contest, bot.entrant, at)
        require_room(db, bot.contest, bot.entrant, bot)
        quota.require_room(db, bot.contest, bot.entrant, quota.added_by_sending_again(db, version))
    bot.is_withdrawn = False
    db.add(Submission(version_id=version.id, received_at=at))
    choose_active(db, bot)
    if by.is_organiser:
        log_act(db, by, f"made version {version.number} of {bot.name} in {bot.contest.slug} active")


def set_withdrawn(db: Session, bot: Bot) -> None:
    bot.is_withdrawn = True
    choose_active(db, bot)


def withdraw(db: Session, by: User, bot: Bot, at: float) -> None:
    if by.is_organiser:
        log_act(db, by, f"withdrew {bot.name} from {bot.contest.slug}")
    else:
        require_open(bot.contest, bot.entrant, at)
    set_withdrawn(db, bot)


def set_disqualified(db: Session, by: User, bot: Bot, is_disqualified: bool, why: str) -> None:
    bot.is_disqualified = is_disqualified
    choose_active(db, bot)
    if is_disqualified:  # nothing that it is playing would count
        theirs = Match.participants.any(Participant.version.has(bot_id=bot.id))
        db.execute(delete(Match).where(queue.NOT_DONE, theirs))
    deed = "disqualified" if is_disqualified else "reinstated"
    log_act(db, by, f"{deed} {bot.name} in {bot.contest.slug}" + (f": {why}" if why else ""))


def set_house_role(
    db: Session, by: User, bot: Bot, pinned_elo: float | None, is_guest: bool
) -> None:
    if not bot.is_house:
        raise Refused("That is only for house bots.", 409)
    if pinned_elo is not None:
        db.execute(update(Bot).filter_by(contest_id=bot.contest_id).values(pinned_elo=None))
    bot.pinned_elo, bot.is_guest = pinned_elo, is_guest
    pin = "not pinned" if pinned_elo is None else f"pinned at {pinned_elo:g}"
    log_act(
        db,
        by,
        f"set {bot.name} in {bot.contest.slug}: {pin}, {'slow' if is_guest else 'in full play'}",
    )
    note_change(db, bot.contest_id)
