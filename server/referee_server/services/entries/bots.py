"""Which version of a bot plays."""

from collections.abc import Iterable

from sqlalchemy import ColumnElement, Select, select, update
from sqlalchemy.orm import Session, joinedload

from referee_server.db import Bot, Contest, Entrant, Submission, User, Version, VersionStatus
from referee_server.services.audit_log import log_act
from referee_server.services.contests.contests import days_late, note_change, why_closed
from referee_server.services.entries import checks, quota
from referee_server.services.matches import queue
from referee_server.services.refusals import Refused

COULD_PLAY = Bot.versions.any(Version.status != VersionStatus.FAILED)
IS_DISQUALIFIED = Bot.is_barred_from_house | Bot.entrant.has(Entrant.disqualified_for.is_not(None))
"""`Bot.is_disqualified`, for a query."""
_IDS_AT_ONCE = 5000
"""A statement can hold only so many."""


def in_contest(contest: Contest, only: Entrant | None = None) -> ColumnElement[bool]:
    """Picks a contest's bots, or only those of one of its entrants."""
    return Bot.entrant_id == only.id if only else Bot.contest_id == contest.id


def versions_by_id(db: Session, ids: Iterable[int]) -> dict[int, Version]:
    """In order of id. Each comes with its bot and its entrant."""
    wanted = sorted(set(ids))
    query = select(Version).options(joinedload(Version.bot).joinedload(Bot.entrant))
    found: dict[int, Version] = {}
    for start in range(0, len(wanted), _IDS_AT_ONCE):
        some = query.where(Version.id.in_(wanted[start : start + _IDS_AT_ONCE]))
        found |= {each.id: each for each in db.scalars(some.order_by(Version.id))}
    return found


def being_checked(db: Session, contest: Contest) -> list[Bot]:
    """The bots with a version that waits for its verdict."""
    waiting = select(Version.bot_id).filter_by(status=VersionStatus.CHECKING)
    return list(db.scalars(select(Bot).filter_by(contest_id=contest.id).where(Bot.id.in_(waiting))))


def versions_in(contest: Contest) -> Select[Version]:
    """Each comes with its bot and its entrant."""
    query = select(Version).where(Version.bot.has(contest_id=contest.id)).order_by(Version.id)
    return query.options(joinedload(Version.bot).selectinload(Bot.entrant))


def active_version(bot: Bot) -> Version | None:
    return next(
        (version for version in bot.versions if version.status == VersionStatus.ACTIVE), None
    )


def bots_of(db: Session, entrant: Entrant | None) -> list[Bot]:
    if not entrant:
        return []
    return list(db.scalars(select(Bot).filter_by(entrant_id=entrant.id).order_by(Bot.id)))


def in_play(db: Session, entrant: Entrant) -> list[Bot]:
    """The bots that count towards an entrant's limit. One that never passed doesn't."""
    query = select(Bot).filter_by(entrant_id=entrant.id, is_withdrawn=False)
    return list(db.scalars(query.where(COULD_PLAY)))


def last_passing(db: Session, bot: Bot) -> Submission | None:
    query = select(Submission).join(Version).where(Version.bot_id == bot.id, Version.has_passed)
    return db.scalar(query.order_by(Submission.received_at.desc(), Submission.id.desc()).limit(1))


def choose_active(db: Session, bot: Bot) -> None:
    """Makes the bot's last passing upload active, whatever the order of the checks."""
    chosen = None if bot.is_withdrawn or bot.is_disqualified else last_passing(db, bot)
    for version in db.scalars(select(Version).filter_by(bot_id=bot.id, has_passed=True)):
        version.status = (
            VersionStatus.ACTIVE
            if chosen and chosen.version_id == version.id
            else VersionStatus.RETIRED
        )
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
            f"The most bots for one entrant here is {contest.bots_each}, and you have"
            f" {', '.join(others)}. Upload under that name, or withdraw it first.",
            409,
            "name",
        )


def require_in_good_standing(entrant: Entrant | None, bot: Bot | None = None) -> None:
    if entrant and entrant.is_disqualified:
        reason = (
            f" The reason given is: {entrant.disqualified_for}" if entrant.disqualified_for else ""
        )
        raise Refused(f"{entrant.name} has been disqualified from this contest.{reason}", 403)
    if bot and bot.is_disqualified:
        raise Refused("This house bot has been disqualified.", 403)


def require_not_erased(bot: Bot) -> None:
    if bot.is_erased:
        raise Refused("This bot has been erased, with its owner's other data.", 410)


def _was_playing(db: Session, version: Version) -> bool:
    last = last_passing(db, version.bot)
    return bool(last and last.version_id == version.id)


def roll_back(db: Session, by: User, version: Version, at: float) -> None:
    bot = version.bot
    require_not_erased(bot)
    if version.status in (VersionStatus.CHECKING, VersionStatus.FAILED):
        raise Refused("Only a version that passed its check can play.", 409)
    require_in_good_standing(bot.entrant, bot)
    if bot.contest.role_of(by) and bot.is_withdrawn and _was_playing(db, version):
        bring_back(db, by, bot, at)
        return
    if bot.entrant:
        require_open(bot.contest, bot.entrant, at)
        require_room(db, bot.contest, bot.entrant, bot)
        quota.require_room(db, bot.contest, bot.entrant, quota.added_by_sending_again(db, version))
    bot.is_withdrawn = False
    db.add(Submission(version_id=version.id, received_at=at))
    choose_active(db, bot)
    if bot.contest.role_of(by):
        log_act(
            db,
            by,
            f"made version {version.number} of {bot.name} in {bot.contest.slug} active",
            bot.contest,
        )


def set_withdrawn(db: Session, bot: Bot) -> None:
    bot.is_withdrawn = True
    choose_active(db, bot)


def withdraw(db: Session, by: User, bot: Bot, at: float) -> None:
    if bot.contest.role_of(by):
        log_act(db, by, f"withdrew {bot.name} from {bot.contest.slug}", bot.contest)
    else:
        require_open(bot.contest, bot.entrant, at)
        if days_late(bot.contest, bot.entrant, at):
            raise Refused(
                "After the deadline a bot can't be withdrawn, since its points would go with it."
                " You can still upload a late version under its name.",
                403,
            )
    bot.follows_user_id = None  # or a change of team would bring it back
    set_withdrawn(db, bot)


def bring_back(db: Session, by: User, bot: Bot, at: float) -> None:
    """Undo a withdrawal. Staff may do that after the deadline too, since it is no upload."""
    require_not_erased(bot)
    require_in_good_standing(bot.entrant, bot)
    if bot.entrant:
        if not bot.contest.role_of(by):
            require_open(bot.contest, bot.entrant, at)
        require_room(db, bot.contest, bot.entrant, bot)
    if bot.contest.role_of(by):
        log_act(db, by, f"brought {bot.name} back into {bot.contest.slug}", bot.contest)
    bot.is_withdrawn = False
    choose_active(db, bot)


def set_house_role(
    db: Session, by: User, bot: Bot, pinned_elo: float | None, is_guest: bool
) -> None:
    if not bot.is_house:
        raise Refused("That is only for house bots.", 409)
    if pinned_elo is not None:
        db.execute(update(Bot).filter_by(contest_id=bot.contest_id).values(pinned_elo=None))
    bot.pinned_elo = pinned_elo
    bot.is_guest = is_guest
    pin = "not pinned" if pinned_elo is None else f"pinned at {pinned_elo:g}"
    log_act(
        db,
        by,
        f"set {bot.name} in {bot.contest.slug}: {pin}, {'slow' if is_guest else 'in full play'}",
        bot.contest,
    )
    note_change(db, bot.contest_id)
