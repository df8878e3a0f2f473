"""Mean scores. Stored rules, outcomes and games also gain keys, which are read with defaults."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("participants", sa.Column("mean_score", sa.JSON(none_as_null=True)))
