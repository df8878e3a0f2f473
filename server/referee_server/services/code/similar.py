"""The staff's report on similar code. It is worked out in the background, and kept in memory.

A report holds only hashes and versions' ids. Names and source are read when a page is shown.
"""

import logging
import threading
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.similar.handouts import handed_out
from referee.similar.own_code import own_code
from referee.similar.pairs import Likeness, SimilarPair, Work, compare
from referee.similar.passages import Passage, passages_of
from referee.similar.phrases import Phrases, phrases_of
from referee.source.helper import Helper
from referee_sandbox.cache import Cache
from referee_server.db import Bot, Contest, Database, Version
from referee_server.services.accounts.access import Access
from referee_server.services.code import reading
from referee_server.services.code.handed_in import Delivery, deliveries_in, is_kept
from referee_server.services.refusals import Refused
from referee_server.services.stages.grades import Student, students_in

WAIT_SECONDS = 2.0
_REPORTS_KEPT = 8
_NO_CODE = "It has no source code of its own."
log = logging.getLogger(__name__)


class _Candidate(NamedTuple):
    version_id: int
    authors: frozenset[Hashable]
    is_earlier: bool


class _Question(NamedTuple):
    candidates: tuple[_Candidate, ...]
    house_versions: tuple[int, ...]


class _Answer(NamedTuple):
    question: _Question
    compared: list[int]
    """The version at each place that `likeness` names."""
    likeness: Likeness
    read: dict[int, Phrases | str]
    """By version: its phrases, or why it has none."""


@dataclass
class _Inquiry:
    """Into one contest with one choice of earlier ones."""

    answer: _Answer | None = None
    thread: threading.Thread | None = None
    failure: Exception | None = None
    uploads: int = 0
    """How many the thread was given."""

    @property
    def is_running(self) -> bool:
        return bool(self.thread and self.thread.is_alive())


class AlikePair(NamedTuple):
    a: Delivery
    b: Delivery
    figures: SimilarPair


@dataclass
class SimilarityReport:
    is_up_to_date: bool
    uploads: int
    likeness: Likeness | None = None
    """None until the first comparison ends."""
    pairs: list[AlikePair] = field(default_factory=list)
    mostly_common: list[Version] = field(default_factory=list)
    left_out: list[tuple[Version, str]] = field(default_factory=list)
    files_left_out: dict[Version, dict[str, str]] = field(default_factory=dict)


def other_contests(access: Access, contest: Contest) -> list[Contest]:
    """Those that they may compare it with."""
    return [each for each in access.contests() if each is not contest and access.is_staff(each)]


def chosen_contests(access: Access, contest: Contest, slugs: Sequence[str]) -> list[Contest]:
    chosen = {access.contest(slug) for slug in slugs} - {contest}
    for each in chosen:
        access.staff(each)
    return sorted(chosen, key=lambda each: each.id)


class SimilarityReports:
    def __init__(self, database: Database, cache: Cache) -> None:
        self._database = database
        self._cache = cache
        self._inquiries: dict[tuple[int, ...], _Inquiry] = {}
        self._lock = threading.Lock()
        self._one_at_a_time = threading.Lock()

    def report(self, db: Session, contest: Contest, earlier: list[Contest]) -> SimilarityReport:
        """The latest. If the uploads have changed it starts another, and waits a moment for it."""
        contests = [contest, *earlier]
        key = tuple(each.id for each in contests)
        # The first comparison is the long one, and all that time the page keeps asking.
        if (first := self._inquiries.get(key)) and first.is_running and not first.answer:
            return SimilarityReport(False, first.uploads)
        deliveries = {one.version.id: one for each in contests for one in deliveries_in(db, each)}
        question = _question(db, contests, list(deliveries))
        started = None
        with self._lock:
            inquiry = self._inquiries[key] = self._inquiries.pop(key, _Inquiry())
            if len(self._inquiries) > _REPORTS_KEPT:
                del self._inquiries[next(iter(self._inquiries))]
            failure, inquiry.failure = inquiry.failure, None
            is_answered = inquiry.answer and inquiry.answer.question == question
            if not (is_answered or failure or inquiry.is_running):
                started = threading.Thread(target=self._run, args=(inquiry, question), daemon=True)
                inquiry.thread, inquiry.uploads = started, len(deliveries)
                started.start()
        if failure:
            raise Refused("The comparison failed, and the server's log says why. Try again.", 503)
        if started:
            started.join(WAIT_SECONDS)
        return _report(inquiry.answer, question, deliveries)

    def _run(self, inquiry: _Inquiry, question: _Question) -> None:
        try:
            with self._one_at_a_time:
                inquiry.answer = self._answer(question)
        except Exception as error:
            log.exception("Comparing code failed")
            inquiry.failure = error

    def _answer(self, question: _Question) -> _Answer:
        with self._lock:
            answers = [each.answer for each in self._inquiries.values() if each.answer]
        known = {number: found for each in answers for number, found in each.read.items()}
        wanted = [*question.house_versions, *(each.version_id for each in question.candidates)]
        with Helper() as helper:
            read = {number: known.get(number) or self._read(helper, number) for number in wanted}
        usable = {number: each for number, each in read.items() if isinstance(each, Phrases)}
        works = {
            each.version_id: Work(usable[each.version_id], each.authors, each.is_earlier)
            for each in question.candidates
            if each.version_id in usable
        }
        given = handed_out(usable[each] for each in question.house_versions if each in usable)
        return _Answer(question, list(works), compare(list(works.values()), given), read)

    def _read(self, helper: Helper, version_id: int) -> Phrases | str:
        with self._database.session() as db:
            if not (version := db.get(Version, version_id)):
                return "It has been deleted."
            try:
                with reading.files_of(db, self._cache, version) as files:
                    code = own_code(files)
            except Refused as refusal:
                return refusal.message
        return phrases_of(helper, code) if code.files else _NO_CODE


def _question(db: Session, contests: list[Contest], version_ids: list[int]) -> _Question:
    students = {
        entrant: theirs for each in contests for entrant, theirs in students_in(db, each.id).items()
    }
    candidates = []
    for number in version_ids:
        bot = db.get_one(Version, number).bot
        people = (key for each in students.get(bot.entrant_id or 0, ()) for key in _keys_of(each))
        authors = frozenset([("entrant", bot.entrant_id), *people])
        candidates.append(_Candidate(number, authors, bot.contest_id != contests[0].id))
    house = select(Version).join(Bot).where(Bot.entrant_id.is_(None)).order_by(Version.id)
    house = house.where(Bot.contest_id.in_([each.id for each in contests]))
    kept = (each.id for each in db.scalars(house) if is_kept(db, each))
    return _Question(tuple(candidates), tuple(kept))


def _keys_of(student: Student) -> list[Hashable]:
    """What tells that someone is the same person, though they may have a new account.

    Only a roster's word counts, since anybody can type another's address into their account.
    """
    on_roster = [("id", student.id), ("email", student.email.lower())]
    keys = [("user", student.user), *(on_roster if student.invitation_id else ())]
    return [(kind, value) for kind, value in keys if value]


def _report(
    answer: _Answer | None, question: _Question, deliveries: dict[int, Delivery]
) -> SimilarityReport:
    """An answer that is out of date still serves for the versions that are handed in now."""
    if not answer:
        return SimilarityReport(False, len(deliveries))
    report = SimilarityReport(answer.question == question, len(deliveries), answer.likeness)
    at = [deliveries.get(number) for number in answer.compared]
    for pair in answer.likeness.pairs:
        if (a := at[pair.a]) and (b := at[pair.b]):
            report.pairs.append(AlikePair(a, b, pair))
    common = filter(None, (at[place] for place in answer.likeness.mostly_common))
    report.mostly_common = [each.version for each in common]
    for number, delivery in deliveries.items():
        found = answer.read.get(number)
        if isinstance(found, str):
            report.left_out.append((delivery.version, found))
        elif found and found.left_out:
            report.files_left_out[delivery.version] = found.left_out
    return report


def pair_in(report: SimilarityReport, a: int, b: int) -> AlikePair | None:
    """By the ids of its versions."""
    return next((p for p in report.pairs if (p.a.version.id, p.b.version.id) == (a, b)), None)


def passages(db: Session, cache: Cache, report: SimilarityReport, pair: AlikePair) -> list[Passage]:
    assert report.likeness
    with reading.for_a_page(db, cache, pair.a.version, pair.b.version) as both:
        a, b = map(own_code, both)
    with Helper(reading.SECONDS_FOR_A_PAGE) as helper:
        return passages_of(helper, a, b, report.likeness)
