"""What helps entrants to learn from their games, and others to watch them."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    _studies()
    _cups()
    _match_filters()


def _studies() -> None:
    op.create_table(
        "studies",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("contest_id", sa.Integer(), sa.ForeignKey("contests.id"), nullable=False),
        sa.Column("asked_at", sa.Double(), nullable=False),
        sa.Column("version_id", sa.Integer(), sa.ForeignKey("versions.id"), index=True),
        sa.Column("games", sa.JSON(none_as_null=True)),
        sa.Column("match_id", sa.Integer(), sa.ForeignKey("matches.id")),
        sa.Column("game", sa.Integer()),
        sa.Column("user_id", sa.Integer(), sa.ForeignKey("users.id")),
        sa.Column("is_kept", sa.Boolean(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False, index=True),
        sa.Column("queued_at", sa.Double(), nullable=False),
        sa.Column("lease", sa.Text()),
        sa.Column("held_until", sa.Double(), nullable=False),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("progress", sa.Double(), nullable=False),
        sa.Column("journal", sa.LargeBinary()),
        sa.Column("finished_at", sa.Double()),
        sa.Column("findings", sa.JSON(none_as_null=True)),
        sa.Column("error", sa.Text()),
        sa.UniqueConstraint("match_id", "game"),
        sqlite_autoincrement=True,
    )


def _cups() -> None:
    op.add_column("matches", sa.Column("totals_by_deal", sa.JSON(none_as_null=True)))
    op.create_table(
        "cups",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column(
            "contest_id", sa.Integer(), sa.ForeignKey("contests.id"), nullable=False, index=True
        ),
        sa.Column("stage_id", sa.Integer(), sa.ForeignKey("stages.id"), nullable=False),
        sa.Column("key", sa.Text(), nullable=False, unique=True),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("revision_number", sa.Integer()),
        sa.Column("places", sa.Integer(), nullable=False),
        sa.Column("deals", sa.Integer(), nullable=False),
        sa.Column("shows_owners", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("seed", sa.Text(), nullable=False),
        sa.Column("standings", sa.JSON(), nullable=False),
        sa.Column("seeds", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("outcome", sa.JSON(none_as_null=True)),
        sa.Column("step", sa.Integer(), nullable=False),
        sa.Column("reached", sa.Integer(), nullable=False),
        sa.Column("turn", sa.Integer(), nullable=False),
        sa.Column("move", sa.Integer(), nullable=False),
        sa.Column("shown_games", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("finished_at", sa.Double()),
        sqlite_autoincrement=True,
    )


def _match_filters() -> None:
    op.drop_index("ix_matches_contest_id_id", "matches")
    by_kind = ["contest_id", "kind", "state", "id"]
    op.create_index("ix_matches_contest_id_kind_state_id", "matches", by_kind)
    op.create_index("ix_participants_faults_match_id", "participants", ["faults", "match_id"])
