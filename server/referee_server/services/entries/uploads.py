"""From a file that someone sent to a version that waits for its check."""

import gzip
import shutil
from pathlib import Path
from typing import IO, NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from referee.basics.errors import BadBot
from referee.basics.text import printable
from referee.basics.units import DAY
from referee.match.bots import sample_bots
from referee.match.check import check_language
from referee_sandbox.cache import Cache, Source, size_on_disk
from referee_sandbox.intake.languages import language_of
from referee_sandbox.intake.making import Making, as_built
from referee_sandbox.intake.project import File, files_in
from referee_sandbox.intake.recipe import Undecided
from referee_sandbox.intake.set_aside import LIBRARY, why_set_aside
from referee_server.db import (
    Bot,
    Contest,
    Entrant,
    Submission,
    User,
    Version,
    VersionStatus,
    now,
    writing,
)
from referee_server.services.audit_log import log_act
from referee_server.services.entries import bots, entrants, files, house, quota
from referee_server.services.entries.undecided import MustChoose, hold
from referee_server.services.names import is_blank, require_distinct
from referee_server.services.refusals import Refused, folded, one_line

SLOW_SAMPLES = ("search",)
_MOST_COMPARED = 200
_SMALLEST_COMPARED = 64


class Upload(NamedTuple):
    """The columns of a version that come from its files."""

    upload: str
    file_name: str
    digest: str
    source_files: dict[str, str]
    language: str
    chosen_program: str | None
    making: Making
    upload_bytes: int
    unpacked_bytes: int
    built_bytes: int


def _is_vendored(name: File) -> bool:
    is_library_jar = name.suffix == ".jar" and name.parent.name in ("lib", "libs")
    return is_library_jar or "cjson" in name.parts or why_set_aside(name) == LIBRARY


def source_files(source: Source) -> dict[str, str]:
    """A digest of each file that could be someone's own work."""
    every = [name for name in files_in(source.folder) if not _is_vendored(name)]
    names = [name for name in every if language_of(name)] or every
    large = [name for name in names if (source.folder / name).stat().st_size >= _SMALLEST_COMPARED]
    return {
        printable(str(name)): files.sha256(source.folder / name) for name in large[:_MOST_COMPARED]
    }


def examine(
    cache: Cache,
    path: Path,
    file_name: str,
    languages: list[str] | None = None,
    program: str | None = None,
) -> Upload:
    file_name = printable(file_name.replace("\\", "/").rpartition("/")[2])
    file_name = " ".join(file_name.split())[-60:] or "upload"
    try:
        with cache.inspect(path, file_name, program) as source:
            language = source.recipe.language
            check_language(language, languages)
            unpacked_bytes = size_on_disk(source.folder)
            return Upload(
                files.sha256(path),
                file_name,
                source.digest,
                source_files(source),
                language,
                program,
                source.recipe.making(),
                upload_bytes=path.stat().st_size,
                unpacked_bytes=unpacked_bytes,
                built_bytes=unpacked_bytes if source.recipe.works_on_a_copy else 0,
            )
    except Undecided as error:
        raise MustChoose(printable(str(error)), error.choices) from error
    except BadBot as error:
        raise Refused(printable(str(error)), field="file") from error


def receive(
    db: Session,
    cache: Cache,
    user: User,
    contest: Contest,
    name: str | None,
    stream: IO[bytes],
    file_name: str,
    received_at: float,
    *,
    as_house: bool = False,
    program: str | None = None,
) -> Version:
    """Takes an upload, and queues its check. This makes its own transactions.

    `program` says which file to run, where that is open.
    """
    name = one_line(name, 40, "A bot's name", "name")
    if is_blank(name):
        raise Refused("Give the bot a name.", field="name")
    if set(folded(name)) & set("@#"):
        raise Refused("Give the bot a name without @ or #.", field="name")
    # Asked now to refuse quickly, and again below, where the answer can't change.
    _admit(db, contest, entrants.entrant_of(db, contest, user), name, received_at, as_house)
    languages = None if as_house else contest.languages
    db.rollback()
    with cache.scratch() as scratch:
        path = scratch / "upload"
        with path.open("wb") as file:
            shutil.copyfileobj(stream, file)
        try:
            upload = examine(cache, path, file_name, languages, program or None)
        except MustChoose as question:
            question.mark = hold(cache, user, path, file_name)
            raise
        if not as_house:
            _require_disk(db, contest, entrants.entrant_of(db, contest, user), name, upload)
        same = _same_files(db, contest, name, upload)
        # Nothing would name a new packing of them. The very same file mends a damaged copy.
        if not same or same.upload == upload.upload:
            files.store(db, path)
    with writing(db):
        entrant = None if as_house else entrants.enter(db, contest, user)
        bot = _admit(db, contest, entrant, name, received_at, as_house)
        if not as_house:
            _require_disk(db, contest, entrant, name, upload)
        if not bot:
            bot = _new_bot(db, contest, entrant, name)
            bot.founder_id = user.id
        version = _submit(db, bot, upload, received_at)
        if as_house:
            log_act(db, user, f"uploaded the house bot {name} to {contest.slug}", contest)
    return version


def _admit(
    db: Session, contest: Contest, entrant: Entrant | None, name: str, at: float, as_house: bool
) -> Bot | None:
    """The bot of that name, if this upload may go to it, or None if it may make a new one."""
    bot = db.scalar(select(Bot).filter_by(contest_id=contest.id, key=folded(name)))
    bots.require_in_good_standing(None if as_house else entrant, bot if as_house else None)
    if not as_house:
        bots.require_open(contest, entrant, at)
    if bot and not (bot.is_house if as_house else entrant and bot.entrant_id == entrant.id):
        raise Refused(f"The name {bot.name} is taken in this contest. Choose another.", 409, "name")
    if not bot:
        require_distinct(
            name, db.scalars(select(Bot.name).filter_by(contest_id=contest.id)).all(), "name"
        )
    if entrant and not as_house:
        bots.require_room(db, contest, entrant, bot)
        if in_the_last_day(db, entrant, at) >= contest.uploads_a_day:
            raise Refused(
                f"You have had this contest's {contest.uploads_a_day} uploads in 24 hours.", 429
            )
    return bot


def in_the_last_day(db: Session, entrant: Entrant, at: float) -> int:
    recent = select(func.count(Submission.id)).join(Version).join(Bot)
    recent = recent.where(Bot.entrant_id == entrant.id, Submission.received_at > at - DAY)
    return db.scalar(recent) or 0


def _same_files(db: Session, contest: Contest, name: str, upload: Upload) -> Version | None:
    same = select(Version).filter_by(digest=upload.digest)
    return db.scalar(same.join(Bot).filter_by(contest_id=contest.id, key=folded(name)))


def _require_disk(
    db: Session, contest: Contest, entrant: Entrant | None, name: str, upload: Upload
) -> None:
    if same := _same_files(db, contest, name, upload):
        more_bytes = quota.added_by_sending_again(db, same)
    else:
        more_bytes = upload.upload_bytes + upload.unpacked_bytes + upload.built_bytes
    quota.require_room(db, contest, entrant, more_bytes)


def _new_bot(db: Session, contest: Contest, entrant: Entrant | None, name: str) -> Bot:
    db.add(bot := Bot(contest=contest, entrant=entrant, name=name, key=folded(name)))
    db.flush()
    return bot


def _submit(
    db: Session, bot: Bot, upload: Upload, at: float, *, is_trusted: bool = False
) -> Version:
    version = db.scalar(select(Version).filter_by(bot_id=bot.id, digest=upload.digest))
    if not version:
        number = db.scalar(select(func.count(Version.id)).filter_by(bot_id=bot.id)) or 0
        db.add(
            version := Version(
                bot=bot, number=number + 1, status=VersionStatus.CHECKING, **upload._asdict()
            )
        )
        db.flush()
    db.add(Submission(version_id=version.id, received_at=at))
    bot.is_withdrawn = False
    bot.follows_user_id = None
    if version.making:  # the same files may have come with other clutter
        version.making = as_built(upload.making, version.making)
    if is_trusted:
        version.has_passed = True
    elif version.status == VersionStatus.FAILED:
        version.status = VersionStatus.CHECKING
        version.language = upload.language
        version.making = upload.making
    bots.choose_active(db, bot)
    return version


def add_sample(db: Session, cache: Cache, by: User | None, contest: Contest, name: str) -> Bot:
    """As a house bot. Our Python samples need no trial: every worker can run them."""
    if name not in sample_bots():
        raise Refused(f"There is no sample bot {name}.", field="sample")
    if why := house.why_unfit(contest.rules, name):
        raise Refused(why, field="sample")
    bot = _admit(db, contest, None, name, 0, as_house=True) or _new_bot(db, contest, None, name)
    bot.is_guest = name in SLOW_SAMPLES
    with cache.scratch() as scratch:
        tar = Path(shutil.make_archive(str(scratch / name), "tar", sample_bots()[name]))
        path = tar.with_suffix(".tar.gz")
        # With no time in it, so that contests share one stored copy.
        path.write_bytes(gzip.compress(tar.read_bytes(), mtime=0))
        for chunk in files.chunks_of(path):
            db.merge(chunk)
        upload = examine(cache, path, path.name)
    _submit(db, bot, upload, now(db), is_trusted=upload.language == "python")
    if by:
        log_act(db, by, f"added the house bot {name} to {contest.slug}", contest)
    return bot


def add_copy(db: Session, contest: Contest, original: Version) -> Bot:
    """Another contest's upload, as a house bot. It is checked under this contest's rules."""
    bot = _new_bot(db, contest, None, original.bot.name)
    _submit(db, bot, Upload(*(getattr(original, name) for name in Upload._fields)), now(db))
    return bot
