"""Finals that can be reopened, entrants that are disqualified, and shares of time and disk."""

import json
import secrets
import time
import zlib

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _add_shares()
    _rename_stages()
    _disqualify_entrants()
    _add_to_finals()
    _add_points_by_deal()
    op.add_column("bots", sa.Column("follows_user_id", sa.Integer()))


def _add_shares() -> None:
    for table, name, kind, default in (
        ("contests", "disk_mb", sa.Integer(), "4096"),
        ("entrants", "rested_at", sa.Double(), "0"),
        ("versions", "has_passed", sa.Boolean(), sa.false()),
        ("versions", "upload_bytes", sa.BigInteger(), "0"),
        ("versions", "unpacked_bytes", sa.BigInteger(), "0"),
        ("versions", "built_bytes", sa.BigInteger(), "0"),
    ):
        op.add_column(table, sa.Column(name, kind, nullable=False, server_default=default))
    op.add_column("matches", sa.Column("worker", sa.Text()))
    op.add_column("matches", sa.Column("started_at", sa.Double()))
    op.add_column("matches", sa.Column("seconds_each", sa.JSON(none_as_null=True)))
    op.execute("UPDATE versions SET has_passed = status IN ('active', 'retired')")
    op.execute(
        "UPDATE versions SET upload_bytes = (SELECT coalesce(sum(length(content)), 0)"
        " FROM chunks WHERE chunks.upload = versions.upload)"
    )


def _rename_stages() -> None:
    op.drop_index("ix_round_robins_contest_id")
    op.drop_index("ix_matches_round_robin_id_fit_number")
    op.drop_index("ix_matches_state_turn")
    op.rename_table("round_robins", "stages")
    for table in ("matches", "rating_points", "revisions"):
        op.execute(f"ALTER TABLE {table} RENAME COLUMN round_robin_id TO stage_id")
    op.execute("ALTER TABLE matches RENAME COLUMN turn TO queue_order")
    op.create_index("ix_stages_contest_id", "stages", ["contest_id"])
    op.create_index("ix_matches_stage_id_fit_number", "matches", ["stage_id", "fit_number"])
    op.create_index("ix_matches_state_queue_order", "matches", ["state", "queue_order"])


def _disqualify_entrants() -> None:
    """Their reasons were written for the organisers' log, and stay there."""
    op.add_column("entrants", sa.Column("disqualified_for", sa.Text()))
    op.execute(
        "UPDATE entrants SET disqualified_for = ''"
        " WHERE id IN (SELECT entrant_id FROM bots WHERE is_disqualified)"
    )
    still_playing = (
        "SELECT id FROM bots WHERE NOT is_disqualified"
        " AND entrant_id IN (SELECT id FROM entrants WHERE disqualified_for IS NOT NULL)"
    )
    op.execute(
        "UPDATE stages SET changes = changes + 1"
        f" WHERE contest_id IN (SELECT contest_id FROM bots WHERE id IN ({still_playing}))"
    )
    op.execute(
        "UPDATE versions SET status = 'retired'"
        f" WHERE status = 'active' AND bot_id IN ({still_playing})"
    )
    op.execute("UPDATE bots SET is_disqualified = false WHERE entrant_id IS NOT NULL")
    op.execute("ALTER TABLE bots RENAME COLUMN is_disqualified TO is_barred_from_house")


def _add_to_finals() -> None:
    op.add_column("stages", sa.Column("grading_seed", sa.Text()))
    op.add_column(
        "stages", sa.Column("planned_at", sa.Double(), nullable=False, server_default="0")
    )
    op.add_column(
        "revisions", sa.Column("last_match_id", sa.Integer(), nullable=False, server_default="0")
    )
    op.execute(
        "UPDATE revisions SET last_match_id ="
        " (SELECT coalesce(max(id), 0) FROM matches WHERE matches.stage_id = revisions.stage_id)"
    )
    # A final that has ended is not looked at again until something changes.
    connection = op.get_bind()
    ended = sa.text("UPDATE stages SET planned_at = :now WHERE is_over")
    connection.execute(ended, {"now": time.time()})
    op.execute("UPDATE matches SET fit_number = 0 WHERE kind = 'grading' AND state = 'done'")
    # Later entries get the others' grading deals, unless those have been published.
    seeding = sa.text(
        "UPDATE stages SET grading_seed = coalesce((SELECT min(seed) FROM matches"
        " WHERE stage_id = :id AND kind = 'grading' AND NOT EXISTS (SELECT 1 FROM revisions"
        " WHERE stage_id = :id AND published_at IS NOT NULL)), :fresh) WHERE id = :id"
    )
    for final in connection.scalars(sa.text("SELECT id FROM stages WHERE kind = 'final'")).all():
        connection.execute(seeding, {"id": final, "fresh": secrets.token_hex(16)})


def _add_points_by_deal() -> None:
    op.add_column("matches", sa.Column("points_by_deal", sa.JSON(none_as_null=True)))
    matches = sa.table("matches", sa.column("id"), sa.column("points_by_deal", sa.JSON()))
    connection = op.get_bind()
    graded = sa.text("SELECT id FROM matches WHERE kind = 'grading' AND state = 'done'")
    for match_id in connection.scalars(graded).all():
        stored = sa.text("SELECT packed FROM match_games WHERE match_id = :id")
        try:
            games = json.loads(zlib.decompress(connection.scalar(stored, {"id": match_id})))
        except zlib.error:  # its games are damaged, which must not keep the site from opening
            continue
        points: dict[str, float] = {}
        for game in games:
            won = sum(game["seats"][seat] == "0" for seat in game["winners"])
            points[game["deal"]] = points.get(game["deal"], 0) + won / max(len(game["winners"]), 1)
        filling = sa.update(matches).where(matches.c.id == match_id)
        connection.execute(filling.values(points_by_deal=list(points.values())))
