"""What it takes to share out the workers and the disk."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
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
