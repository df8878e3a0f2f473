"""What every template can use."""

from typing import Any

from flask import Flask, g, request, url_for
from markupsafe import Markup

from referee.tournament.budget import duration
from referee.tournament.ratings.outcomes import why_repeats_count_once
from referee.tournament.ratings.prospects import as_percent
from referee.tournament.ratings.scores import figures, mean_with_margin
from referee.viewer.page import embedded
from referee_sandbox.backends.versions import title_of
from referee_sandbox.intake.languages import LANGUAGES
from referee_sandbox.intake.making import making_in_words
from referee_server.db import Contest, now
from referee_server.http.context import access, db, full_url, site
from referee_server.services.accounts.access import Access
from referee_server.services.audit_log import with_names
from referee_server.services.coaching import analyses
from referee_server.services.contests import packages
from referee_server.services.contests.changes import as_logged
from referee_server.services.contests.contests import closing_for, days_late
from referee_server.services.contests.times import in_words, time_left
from referee_server.services.cups import cups
from referee_server.services.entries import entrants, own_teams
from referee_server.services.matches.outcomes import outcome_for
from referee_server.services.stages import marks
from referee_server.web import charts, manual, markdown, starting
from referee_server.web.match_filter import FILTER_FIELDS
from referee_server.web.option_words import options_in_words
from referee_server.web.qr_code import qr_code


def page_number(name: str = "page") -> int:
    return min(max(request.args.get(name, 1, int), 1), 10**6)


def _page_url(**changes: int) -> str:
    pages = {
        name: page_number(name)
        for name in ("page", "columns", "opponents", "versions", "revision")
        if name in request.args
    }
    filters = {name: request.args[name] for name in FILTER_FIELDS if request.args.get(name)}
    sought = {name: request.args.getlist(name) for name in ("find", "show")}
    values: dict[str, Any] = {**filters, **sought, **(request.view_args or {}), **pages, **changes}
    return url_for(request.endpoint or "", **values)


def _minus(number: str) -> str:
    return number.replace("-", "−")


def _ordinal(number: int) -> str:
    endings = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"


def _lease() -> float:
    return site().settings.lease_seconds


def _own_days_late(contest: Contest) -> int:
    """What an upload now would be, which is nothing to someone who can't make one."""
    entrant = entrants.entrant_of(db(), contest, access().user)
    if contest.is_archived or (entrant and entrant.is_disqualified):
        return 0
    return days_late(contest, entrant, now(db()))


def _is_past_closing(contest: Contest) -> bool:
    """Whether the time for the reader's uploads is over."""
    closing = closing_for(contest, entrants.entrant_of(db(), contest, access().user))
    return contest.is_archived or bool(closing and now(db()) > closing)


def _context() -> dict[str, Any]:
    return {"access": Access(db(), None) if g.get("database_is_down") else access()}


def set_up(app: Flask) -> None:
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.context_processor(_context)
    app.jinja_env.globals.update(
        full_url=full_url,
        campus_label=lambda: site().settings.oidc_issuer and site().settings.oidc_label,
        why_repeats_count_once=why_repeats_count_once,
        title_of=title_of,
        install_commands=starting.install_commands,
        manual_for_entrants=manual.FOR_ENTRANTS,
        language_versions=lambda contest: packages.language_versions(db(), contest, _lease()),
        installations=lambda contest=None: packages.installations(db(), _lease(), contest),
        own_mark=lambda contest: marks.own_mark(db(), contest, access().user),
        blank_marking=lambda contest: contest.rubric.blank(marks.unit_of(contest)),
        own_days_late=_own_days_late,
        is_past_closing=_is_past_closing,
        teams_inviting=lambda contest: own_teams.open_invitations(db(), contest, access().user),
        has_analysis=lambda version: bool(analyses.latest_request(db(), version)),
        cups_begun=lambda contest: cups.begun(db(), contest),
        cup_will_reveal_final=lambda contest: cups.will_reveal_final(db(), contest),
        outcome_for=outcome_for,
        options_in_words=options_in_words,
        page_url=_page_url,
        interval_scale=charts.interval_scale,
    )
    app.jinja_env.filters.update(
        when=in_words,
        as_logged=as_logged,
        with_names=lambda act: with_names(db(), act),
        duration=duration,
        time_left=time_left,
        markdown=markdown.as_part,
        chance=as_percent,
        figures=lambda mean, interval: [_minus(each) for each in figures(mean, interval)],
        with_margin=lambda mean, interval: _minus(mean_with_margin(mean, interval)),
        number=lambda value: f"{round(value, 1):,.12g}",
        points=lambda value: f"{value:,.12g}",
        days=lambda count: f"{count} day{'s' * (count != 1)}",
        ordinal=_ordinal,
        percent=lambda value, places=0: f"{value:.{places}%}",
        signed=lambda value: _minus(f"{round(value):+d}"),
        whole=lambda value: _minus(str(round(value))),
        making_in_words=making_in_words,
        language=lambda name: LANGUAGES[name].title if name in LANGUAGES else "Other",
        qr_code=qr_code,
        embedded=lambda value: Markup(embedded(value)),
    )
