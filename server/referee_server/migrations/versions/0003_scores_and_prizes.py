"""Mean scores, prize places and matches for spare time.

Stored rules, fits, outcomes and games also gain keys, which are read with defaults.
"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("participants", sa.Column("mean_score", sa.JSON(none_as_null=True)))
    for table, name, kind, default in (
        ("contests", "prize_places", sa.Integer(), "3"),
        ("contests", "aims_at_prizes", sa.Boolean(), sa.false()),
        ("matches", "is_for_spare_time", sa.Boolean(), sa.false()),
    ):
        op.add_column(table, sa.Column(name, kind, nullable=False, server_default=default))
