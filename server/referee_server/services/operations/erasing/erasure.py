"""The erasing itself. Rows that results refer to stay, under made-up names and with no content."""

import secrets
from collections.abc import Sequence

from sqlalchemy import delete, or_, select, tuple_, update
from sqlalchemy.orm import Session

from referee_sandbox.cache import Cache
from referee_server.db import (
    ERASED,
    Base,
    Bot,
    Chunk,
    Contest,
    Entrant,
    Invitation,
    Match,
    Override,
    Participant,
    Private,
    Study,
    User,
    Version,
    writing,
)
from referee_server.services.audit_log import log_act
from referee_server.services.contests.contests import note_change
from referee_server.services.entries import bots, entrants, undecided
from referee_server.services.matches import queue
from referee_server.services.operations.erasing import mentions
from referee_server.services.operations.erasing.belongings import Belongings, belongings_of
from referee_server.services.operations.erasing.mentions import Renaming
from referee_server.services.refusals import Refused, folded

_SHORTEST_ID = 4
"""A shorter one, in the log, is more likely some other number."""


def erase(db: Session, cache: Cache, by: User, user: User, typed_name: str) -> None:
    """This makes its own transaction."""
    with writing(db):
        if user.id == by.id:
            raise Refused("Another organiser must do that, so that there always is one.", 409)
        if user.is_erased or folded(typed_name) != user.key:
            raise Refused(f"To erase this person, type their user name, {user.name}.", field="name")
        theirs = belongings_of(db, user)
        digests = {version.digest for bot in theirs.bots for version in bot.versions}
        _erase_records(db, user, theirs)
        log_act(db, by, f"erased a user, who is now {user.name}")
        digests -= set(db.scalars(select(Version.digest)))
    cache.forget_sources(digests)
    undecided.drop(cache, user)


def _erase_records(db: Session, user: User, theirs: Belongings) -> None:
    stand_in = f"{ERASED}{user.id}"
    personal = dict.fromkeys(_personal_words(user, theirs), stand_in)
    by_contest = {
        contest.id: Renaming(personal | _names_in(contest, theirs, stand_in))
        for contest in db.scalars(select(Contest)).all()
    }
    _drop_unfinished_matches(db, user, theirs.bots)
    for bot in theirs.bots:
        _erase_bot(db, bot)
    _erase_account(db, user, theirs.rows, stand_in)
    for entrant in theirs.entrants:
        _erase_entrant(db, entrant, stand_in)
    mentions.clear_staffs_words(db, Renaming(personal))
    mentions.clear_log(db, user, Renaming(personal), by_contest)
    for number, renaming in by_contest.items():
        mentions.clear_revisions(db, number, renaming, theirs.bots)
        mentions.clear_tables(db, number, renaming, user, theirs.bots)
    for number in {each.contest_id for each in (*theirs.entrants, *theirs.shared)}:
        note_change(db, number)


def _personal_words(user: User, theirs: Belongings) -> set[str]:
    words = {user.name, user.real_name, user.email}
    ids = set()
    for row in theirs.rows:
        words |= {row.real_name, row.email}
        ids |= {row.student_id, *map(str, (row.identifiers or {}).values())}
    for identity in theirs.identities:
        ids |= {identity.email, identity.campus_id}
    return words | {each for each in ids if len(each) >= _SHORTEST_ID}


def _names_in(contest: Contest, theirs: Belongings, stand_in: str) -> dict[str, str]:
    """Of their bots and teams. One that is the contest's own says nothing of them."""
    teams = (each.team for each in theirs.entrants if each.contest is contest)
    names = dict.fromkeys(filter(None, teams), stand_in)
    names |= {bot.name: _stand_in_for(bot) for bot in theirs.bots if bot.contest is contest}
    return {name: other for name, other in names.items() if folded(name) != contest.slug}


def _stand_in_for(bot: Bot) -> str:
    return f"{ERASED}bot{bot.id}"


def _drop_unfinished_matches(db: Session, user: User, theirs: Sequence[Bot]) -> None:
    numbers = [bot.id for bot in theirs]
    played = Match.participants.any(Participant.version.has(Version.bot_id.in_(numbers)))
    db.execute(delete(Match).where(queue.NOT_DONE, or_(played, Match.user_id == user.id)))


def _erase_bot(db: Session, bot: Bot) -> None:
    bot.name = bot.key = _stand_in_for(bot)
    bot.follows_user_id = None
    bots.set_withdrawn(db, bot)
    places = select(Participant.match_id, Participant.place).join(Version).filter_by(bot_id=bot.id)
    db.execute(delete(Private).where(tuple_(Private.match_id, Private.place).in_(places)))
    db.execute(delete(Study).where(Study.version_id.in_(each.id for each in bot.versions)))
    uploads = {version.upload for version in bot.versions}
    for version in bot.versions:
        version.upload = version.file_name = version.build_output = ""
        version.digest = f"{ERASED}{version.id}"
        version.source_files = {}
        version.chosen_program = version.making = None
        version.reason = None if version.has_passed else "It has been erased."
        version.upload_bytes = version.unpacked_bytes = version.built_bytes = 0
    # Someone else may have sent the very same file.
    is_unused = Chunk.upload.not_in(select(Version.upload))
    db.execute(delete(Chunk).where(Chunk.upload.in_(uploads), is_unused))


def _erase_account(db: Session, user: User, rows: Sequence[Invitation], stand_in: str) -> None:
    """A row that can't be without a user is theirs, such as a token or a place in a team."""
    db.execute(delete(Override).filter_by(user_id=user.id))
    is_listed = Invitation.id.in_(row.id for row in rows)
    db.execute(delete(Invitation).where(or_(is_listed, Invitation.user_id == user.id)))
    for table in reversed(Base.metadata.sorted_tables):
        for key in table.foreign_keys:
            if key.column.table is User.__table__ and not key.parent.nullable:
                db.execute(delete(table).where(key.parent == user.id))
    db.execute(update(Study).filter_by(user_id=user.id).values(user_id=None))
    db.execute(update(Bot).filter_by(follows_user_id=user.id).values(follows_user_id=None))
    db.execute(update(Bot).filter_by(founder_id=user.id).values(founder_id=None))
    user.name = user.key = stand_in
    user.password_hash = user.real_name = user.email = ""
    user.session_key = secrets.token_urlsafe(24)
    user.is_organiser = False
    user.is_erased = user.is_suspended = True
    db.flush()
    db.expire_all()


def _erase_entrant(db: Session, entrant: Entrant, stand_in: str) -> None:
    entrant.team = stand_in
    entrant.is_self_made = False
    entrant.extended_to = None
    entrant.disqualified_for = "" if entrant.is_disqualified else None
    entrants.remove_if_empty(db, entrant)
