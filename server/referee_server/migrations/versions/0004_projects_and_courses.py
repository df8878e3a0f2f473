"""Real projects and their packages, and what it takes to run a course."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    _projects_and_packages()
    _staff()
    _rosters_and_teams()
    _campus_login()
    _assignments()
    _rubrics()


def _projects_and_packages() -> None:
    op.add_column("versions", sa.Column("chosen_program", sa.Text()))
    op.add_column("versions", sa.Column("making", sa.JSON(none_as_null=True)))
    op.add_column("versions", sa.Column("package_set_id", sa.Integer()))
    for name in ("language_versions", "package_sets", "package_errors"):
        op.add_column("workers", sa.Column(name, sa.JSON(none_as_null=True)))
    op.create_table(
        "package_sets",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column(
            "contest_id", sa.Integer(), sa.ForeignKey("contests.id"), nullable=False, index=True
        ),
        sa.Column("listed", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("versions", sa.JSON(none_as_null=True)),
        sa.Column("is_current", sa.Boolean(), nullable=False),
        sqlite_autoincrement=True,
    )


def _staff() -> None:
    op.add_column(
        "contests",
        sa.Column("is_archived", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    op.create_table(
        "staff",
        sa.Column("contest_id", sa.Integer(), sa.ForeignKey("contests.id"), primary_key=True),
        sa.Column("user_id", sa.Integer(), sa.ForeignKey("users.id"), primary_key=True),
        sa.Column("role", sa.Text(), nullable=False),
    )
    # Alembic would copy the whole table to add a key on SQLite, which plain SQL need not.
    op.execute(
        "ALTER TABLE acts ADD COLUMN contest_id INTEGER"
        " CONSTRAINT fk_acts_contest_id REFERENCES contests (id)"
    )
    op.create_index("ix_acts_contest_id", "acts", ["contest_id"])


def _rosters_and_teams() -> None:
    op.add_column(
        "invitations", sa.Column("student_id", sa.Text(), nullable=False, server_default="")
    )
    op.add_column("invitations", sa.Column("identifiers", sa.JSON(none_as_null=True)))
    op.add_column(
        "contests", sa.Column("team_size", sa.Integer(), nullable=False, server_default="1")
    )
    op.add_column(
        "entrants",
        sa.Column("is_self_made", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    op.add_column(
        "members",
        sa.Column("is_only_placed", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    op.add_column("members", sa.Column("kept_extension", sa.Double()))
    op.create_table(
        "team_offers",
        sa.Column("contest_id", sa.Integer(), sa.ForeignKey("contests.id"), primary_key=True),
        sa.Column("by_user_id", sa.Integer(), sa.ForeignKey("users.id"), primary_key=True),
        sa.Column("to_user_id", sa.Integer(), sa.ForeignKey("users.id"), primary_key=True),
    )


def _campus_login() -> None:
    op.add_column("bots", sa.Column("founder_id", sa.Integer()))
    for name in ("is_suspended", "is_erased"):
        op.add_column(
            "users", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    op.create_table(
        "campus_identities",
        sa.Column("issuer", sa.Text(), primary_key=True),
        sa.Column("subject", sa.Text(), primary_key=True),
        sa.Column("user_id", sa.Integer(), sa.ForeignKey("users.id"), nullable=False),
        sa.Column("email", sa.Text(), nullable=False),
        sa.Column("campus_id", sa.Text(), nullable=False),
        sa.Column("confirmed_at", sa.Double(), nullable=False),
        sa.UniqueConstraint("user_id", "issuer"),
    )


def _assignments() -> None:
    op.create_table(
        "announcements",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column(
            "contest_id", sa.Integer(), sa.ForeignKey("contests.id"), nullable=False, index=True
        ),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("posted_at", sa.Double(), nullable=False),
        sqlite_autoincrement=True,
    )


def _rubrics() -> None:
    op.add_column("contests", sa.Column("rubric", sa.JSON(none_as_null=True)))
    op.create_table(
        "overrides",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column(
            "contest_id", sa.Integer(), sa.ForeignKey("contests.id"), nullable=False, index=True
        ),
        sa.Column("user_id", sa.Integer(), sa.ForeignKey("users.id")),
        sa.Column(
            "invitation_id", sa.Integer(), sa.ForeignKey("invitations.id", ondelete="CASCADE")
        ),
        sa.Column("points", sa.Double(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
    )
