"""A stage's last fit. A large one is slow to parse, so pages share it until there is a new one."""

from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.match.scoring import Scale
from referee.tournament.ratings import PairResults, rate
from referee_server.db import StoredStage, version_id_of
from referee_server.db.documents import StoredFit, empty_fit
from referee_server.services.stages.fits import unpacked_crosstable

_IDENTITY = (StoredStage.created_at, StoredStage.planned_at, StoredStage.fitted_changes)


@dataclass(frozen=True)
class LastFit:
    """Requests share it, so none may change it."""

    identity: tuple[object, ...]
    fit_number: int
    fit: StoredFit
    packed_crosstable: bytes | None
    scale: Scale | None

    @cached_property
    def elos(self) -> dict[int, float]:
        """Of each version that is rated, retired ones too."""
        ratings = self.fit["retired"] | {each["name"]: each for each in self.fit["standings"]}
        return {version_id_of(name): rating["elo"] for name, rating in ratings.items()}

    @cached_property
    def pairs(self) -> PairResults:
        """In the order of the standings."""
        if not self.packed_crosstable:
            return rate([]).crosstable([])
        return unpacked_crosstable(self.packed_crosstable, self.scale)


_kept: dict[int, LastFit] = {}


def last_fit_of(db: Session, stage: StoredStage) -> LastFit:
    identity = select(*_IDENTITY).filter_by(id=stage.id)
    kept = _kept.get(stage.id)
    if not kept or kept.identity != tuple(db.execute(identity).one()):
        stored = StoredStage.fit_number, StoredStage.fit, StoredStage.crosstable
        row = db.execute(identity.add_columns(*stored)).one()
        kept = _kept[stage.id] = LastFit(
            identity=row[: len(_IDENTITY)],
            fit_number=row.fit_number,
            fit=row.fit or empty_fit(),
            packed_crosstable=row.crosstable,
            scale=stage.rules.edition.scale,
        )
    return kept
