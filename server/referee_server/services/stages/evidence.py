"""What is known of each version's play: for certain from a final, or roughly from the ladder."""

import bisect
from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import or_, select
from sqlalchemy.orm import Session, aliased

from referee.tournament.rubric import Attempt
from referee.tournament.thresholds import MeasuredScore
from referee_server.db import (
    Bot,
    Contest,
    Entrant,
    Invitation,
    InvitationKind,
    Match,
    Member,
    Participant,
    Revision,
    StaffMember,
    StoredStage,
    User,
    Version,
    VersionStatus,
    rated_name,
)
from referee_server.db.documents import Rating
from referee_server.services.contests.contests import ladder_of
from referee_server.services.matches import queue
from referee_server.services.stages.grades import Graded
from referee_server.services.stages.hand_ins import GradedVersion
from referee_server.services.stages.last_fit import last_fit_of

_ENOUGH_GAMES = 200
"""With fewer against a house bot, the two ratings say more than those games do."""


def house_in(db: Session, contest: Contest) -> dict[int, str]:
    """The names of the house bots that play, by their versions' ids."""
    query = select(Version.id, Bot.name).join(Bot).filter_by(contest_id=contest.id, entrant_id=None)
    return dict(db.execute(query.where(Version.status == VersionStatus.ACTIVE)).all())


def _staffs_versions(db: Session, contest: Contest) -> set[int]:
    """Those of entrants with no student among them. They take no rank from a student."""
    staff = select(StaffMember.user_id).filter_by(contest_id=contest.id)
    is_staff = Member.user.has(or_(User.is_organiser, User.id.in_(staff)))
    with_staff = select(Member.entrant_id).filter_by(contest_id=contest.id).where(is_staff)
    roster = select(Invitation.id).filter_by(contest_id=contest.id, kind=InvitationKind.ROSTER)
    is_listed = roster.where(Invitation.user_id == Member.user_id).exists()
    theirs = select(Entrant.id).where(
        Entrant.id.in_(with_staff),
        ~Entrant.members.any(~is_staff | is_listed),
        ~roster.where(Invitation.entrant_id == Entrant.id).exists(),
    )
    return set(db.scalars(select(Version.id).join(Bot).where(Bot.entrant_id.in_(theirs))))


class FromFinal:
    def __init__(self, db: Session, revision: Revision, everyone: Collection[Graded]) -> None:
        ranked = (row["version"] for row in revision.content["rows"] if not row["is_house"])
        self._ranks = {version_id: rank for rank, version_id in enumerate(ranked, 1)}
        self._staffs = _staffs_versions(db, revision.contest) & self._ranks.keys()
        self._measures = revision.content.get("measures", {})
        self._excluded = set(revision.content["excluded"])
        self._entries = {each.version.id: each for each in everyone if each.version}

    def has_entered(self, version_id: int) -> bool:
        return version_id in self._entries and version_id not in self._excluded

    def against(self, version_id: int) -> dict[str, MeasuredScore]:
        stored = self._measures.get(rated_name(version_id), {})
        return {name: MeasuredScore(**each) for name, each in stored.items()}

    def attempt(self, candidate: GradedVersion, later: set[int]) -> Attempt:
        """Its rank leaves out the staff's versions, and its entrant's `later` ones."""
        graded = self._entries[candidate.entry_id]
        rank, ranks = graded.rank, graded.ranks
        left_out = (self._staffs | later) - {candidate.entry_id}
        gaps = sorted(self._ranks[each] for each in left_out if each in self._ranks)
        if rank:
            rank -= bisect.bisect_left(gaps, rank)
        if ranks:
            best, worst = ranks
            ranks = best - bisect.bisect_left(gaps, best), worst - bisect.bisect_right(gaps, worst)
        return Attempt(
            candidate.number, self.against(candidate.id), candidate.days_late, rank, ranks
        )


class FromLadder:
    def __init__(self, db: Session, contest: Contest, only_entrant: int | None = None) -> None:
        self._ladder = ladder = ladder_of(db, contest)
        self._house = house_in(db, contest)
        fit = last_fit_of(db, ladder).fit
        active: dict[str, Rating] = {each["name"]: each for each in fit["standings"]}
        self._ratings = fit["retired"] | active
        for version_id in self._house.keys() | _staffs_versions(db, contest):
            active.pop(rated_name(version_id), None)
        self._ranked = {
            name: each["elo"] for name, each in active.items() if not each["provisional"]
        }
        self._elos = sorted(self._ranked.values())
        self._met = _met_on(db, ladder, self._house, only_entrant)

    def against(self, version_id: int) -> dict[str, MeasuredScore]:
        found = {name: self._estimate(version_id, each) for each, name in self._house.items()}
        return {
            name: MeasuredScore(round(score, 2))
            for name, score in found.items()
            if score is not None
        }

    def _estimate(self, version_id: int, house_id: int) -> float | None:
        rules = self._ladder.rules
        total, games = self._met.get((version_id, house_id), (0, 0))
        if rules.edition.scale or (rules.sides == 2 and games >= _ENOUGH_GAMES):
            return total / games if games else None
        ours, theirs = (self._ratings.get(rated_name(each)) for each in (version_id, house_id))
        if not (ours and theirs):
            return None
        odds_against = (rules.sides - 1) * 10 ** ((theirs["elo"] - ours["elo"]) / 400)
        return 1 / (1 + odds_against)

    def attempt(self, candidate: GradedVersion, later: set[int]) -> Attempt:
        rank = None
        rating = self._ratings.get(rated_name(candidate.entry_id))
        if rating and not rating["provisional"]:
            rank = 1 + len(self._elos) - bisect.bisect_right(self._elos, rating["elo"])
            own = self._ranked.keys() & map(rated_name, later)
            rank -= sum(self._ranked[name] > rating["elo"] for name in own)
        return Attempt(candidate.number, self.against(candidate.id), candidate.days_late, rank)


def _met_on(
    db: Session, ladder: StoredStage, house: Collection[int], only_entrant: int | None
) -> dict[tuple[int, int], tuple[float, int]]:
    """Each version's wins or total score, and its games, at tables with each house bot."""
    other = aliased(Participant)
    query = (
        select(Participant.version_id, other.version_id, Match.games)
        .add_columns(Participant.points, Participant.mean_score)
        .join(Match, Match.id == Participant.match_id)
        .join(other, other.match_id == Match.id)
        # Asked for an equal stage or state, SQLite would use that index, and read every match.
        .where(Match.stage_id + 0 == ladder.id, queue.IS_DONE)
        .where(other.version_id.in_(house))
    )
    if only_entrant:
        theirs = select(Version.id).join(Bot).filter_by(entrant_id=only_entrant)
        query = query.where(Participant.version_id.in_(theirs))
    met: dict[tuple[int, int], tuple[float, int]] = defaultdict(lambda: (0, 0))
    for ours, theirs, games, wins, mean_score in db.execute(query):
        total, so_far = met[ours, theirs]
        taken = mean_score["mean"] * games if mean_score else wins
        met[ours, theirs] = total + taken, so_far + games
    return dict(met)
