"""A final's standings, once it is played. They never change: a correction is a new revision."""

import time
from dataclasses import asdict

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from referee.match.deals import new_seed
from referee.tournament.ratings.prospects import prospects_in_words
from referee.tournament.stages import Final, Grading
from referee_server.db import (
    Contest,
    Match,
    Participant,
    Revision,
    StoredStage,
    User,
    Version,
    rated_name,
)
from referee_server.db.documents import (
    RevisionContent,
    Settling,
    StoredFit,
    StoredGrade,
    StoredMeasure,
    stored_mean,
)
from referee_server.services.audit_log import log_act
from referee_server.services.stages.finalists import Finalists
from referee_server.services.stages.leaderboards import listed


def latest(db: Session, contest: Contest, *, published: bool = False) -> Revision | None:
    query = select(Revision).filter_by(contest_id=contest.id)
    if published:
        query = query.where(Revision.published_at.is_not(None))
    return db.scalar(query.order_by(Revision.number.desc()).limit(1))


def _budget(contest: Contest) -> list[float | None]:
    aim = [contest.prize_places] if contest.aims_at_prizes else []
    return [contest.final_games, contest.final_hours, *aim]


def settled_games(db: Session, final: StoredStage) -> dict[str, int]:
    """Each bot's games in this final's latest revision, unless the budget has changed since."""
    last = latest(db, final.contest)
    budget = _budget(final.contest)
    if not last or last.stage_id != final.id or last.content.get("budget", budget) != budget:
        return {}
    # Format 0001 did not keep them, so its entries are owed none.
    return dict.fromkeys(_entries(last.content), 0) | last.content.get("games_had", {})


def content_of(
    db: Session,
    stage: StoredStage,
    fit: StoredFit,
    final: Final,
    grading: Grading,
    finalists: Finalists,
) -> RevisionContent:
    versions = {rated_name(each.id): each for each in finalists.playing + finalists.disqualified}
    counting = select(Participant.version_id, func.sum(Participant.faults)).join(Match)
    counting = counting.where(Match.stage_id == stage.id).group_by(Participant.version_id)
    faults = dict(db.execute(counting).all())
    stored = {
        name: StoredGrade(faults=faults.get(version.id, 0), house={})
        for name, version in versions.items()
    }
    for grade in grading.standings():
        for house_bot, score in grade.against.items():
            theirs = stored[grade.name]
            opponent = versions[house_bot].bot.name
            theirs["house"][opponent] = [score.points, score.games]
            if score.mean_score:
                theirs.setdefault("mean_scores", {})[opponent] = stored_mean(score.mean_score)
    for standing in final.ratings.standings(final.contenders):
        stored[standing.name]["ranks"] = standing.ranks
    whose = listed(db, stage.contest, Version.id.in_([each.id for each in finalists.playing]))
    content = RevisionContent(
        rows=[{**each, **whose[each["name"]]} for each in fit["standings"]],
        grades=stored,
        excluded=[each.id for each in finalists.disqualified],
        games=fit["games"],
        repeated_games=fit.get("repeated_games", 0),
        rules=asdict(stage.rules),
        budget=_budget(stage.contest),
        games_had=final.games_had,
    )
    for (name, house_bot), found in grading.measures().items():
        measures = content.setdefault("measures", {}).setdefault(name, {})
        measures[versions[house_bot].bot.name] = StoredMeasure(
            score=found.score, interval=list(found.interval or ()), games=found.games
        )
    if prospects := final.prospects:
        names = {name: version.bot.name for name, version in versions.items()}
        content["settling"] = Settling(
            prize_places=final.prize_places,
            is_settled=prospects.is_settled,
            ending=final.ending,
            in_words=prospects_in_words(prospects, final.ending, names),
        )
    return content


def _entries(content: RevisionContent) -> set[str]:
    return content["grades"].keys() - set(map(rated_name, content["excluded"]))


def _results(content: RevisionContent) -> object:
    """What must differ for a new revision to be worth making."""
    scores = {
        (name, house_bot): (round(points, 4), games)
        for name in _entries(content)
        for house_bot, (points, games) in content["grades"][name]["house"].items()
    }
    return _entries(content), scores, {row["version"]: row["games"] for row in content["rows"]}


def _aim(content: RevisionContent) -> object:
    settling = content.get("settling")
    return settling and (settling["prize_places"], settling["ending"])


def _what_changed(before: RevisionContent, after: RevisionContent) -> str:
    joined = _entries(after) - _entries(before)
    left = _entries(before) - _entries(after)
    disqualified = left & set(map(rated_name, after["excluded"]))
    reinstated = joined & set(map(rated_name, before["excluded"]))
    changes = {
        "A bot was disqualified.": disqualified,
        "A bot was reinstated.": reinstated,
        "An entry left the final.": left - disqualified,
        "An entry joined the final.": joined - reinstated,
    }
    said = " ".join(sentence for sentence, versions in changes.items() if versions)
    return said or "The games that count have changed."


def _without_erased(db: Session, content: RevisionContent) -> RevisionContent:
    """That an entry was erased is no news, so it moves nobody's rank in a finished final."""
    erased = set(map(rated_name, db.scalars(select(Version.id).filter_by(upload=""))))
    rest = content.copy()
    rest["rows"] = [row for row in content["rows"] if rated_name(row["version"]) not in erased]
    rest["grades"] = {name: each for name, each in content["grades"].items() if name not in erased}
    measures = content.get("measures", {})
    rest["measures"] = {name: each for name, each in measures.items() if name not in erased}
    return rest


def add_if_new(db: Session, final: StoredStage, content: RevisionContent) -> None:
    last = latest(db, final.contest)
    if not last:
        why = "The final."
    elif last.stage_id != final.id:
        why = "The final was run again."
    elif _results(before := _without_erased(db, last.content)) != _results(content):
        why = _what_changed(before, content)
    elif _aim(last.content) and _aim(last.content) != _aim(content):
        why = "The prize places, or the aim at them, were changed."
    elif before["measures"] != content.get("measures", {}):
        why = "The rubric, or the uploads that it grades, have changed."
    else:
        return
    revision = Revision(
        contest_id=final.contest_id,
        stage_id=final.id,
        number=last.number + 1 if last else 1,
        why=why,
        content=content,
        last_match_id=db.scalar(select(func.max(Match.id)).filter_by(stage_id=final.id)) or 0,
    )
    db.add(revision)


def publish(db: Session, by: User, revision: Revision) -> None:
    """Its grading deals can now be watched, so anyone who joins later gets others."""
    revision.published_at = revision.published_at or time.time()
    db.get_one(StoredStage, revision.stage_id).grading_seed = new_seed()
    log_act(
        db,
        by,
        f"published revision {revision.number} of the final of {revision.contest.slug}",
        revision.contest,
    )
