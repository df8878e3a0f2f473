"""How each version was built, and a contest's Python packages."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("versions", sa.Column("chosen_program", sa.Text()))
    op.add_column("versions", sa.Column("making", sa.JSON(none_as_null=True)))
