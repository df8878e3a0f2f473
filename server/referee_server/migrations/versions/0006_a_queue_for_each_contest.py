"""Contests take turns at the workers, so a worker looks for each one's first match."""

from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.drop_index("ix_matches_state_queue_order", "matches")
    columns = ["state", "contest_id", "queue_order"]
    op.create_index("ix_matches_state_contest_id_queue_order", "matches", columns)
