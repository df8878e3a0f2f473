"""The report on similar code, and the zip of submissions."""

from typing import Any

from apiflask import Schema
from apiflask.fields import Boolean, Dict, Float, Integer, List, Nested, String
from flask import Response

from referee.similar.passages import Extract
from referee_server.api.blueprint import api, for_staff
from referee_server.db import Version
from referee_server.http.context import access, db, site
from referee_server.http.downloads import download_submissions
from referee_server.services.code import similar
from referee_server.services.refusals import Refused


class EarlierContestsSchema(Schema):
    earlier = List(String(), load_default=list, metadata={"description": "Contests' slugs."})


class ComparedUploadSchema(Schema):
    contest = String()
    bot = String()
    owner = String()
    version = Integer(metadata={"description": "Its id."})
    reason = String(metadata={"description": "If it was left out."})


class AlikePairSchema(Schema):
    a = String()
    b = String()
    similarity = Float(metadata={"description": "From 0 to 1."})
    share_of_a = Float()
    share_of_b = Float()
    upload_a = Nested(ComparedUploadSchema)
    upload_b = Nested(ComparedUploadSchema)


class SimilaritySchema(Schema):
    is_up_to_date = Boolean(metadata={"description": "If it is false, ask again in a moment."})
    pairs = List(Nested(AlikePairSchema))
    mostly_common = List(Nested(ComparedUploadSchema))
    left_out = List(Nested(ComparedUploadSchema))


class PassagesSchema(AlikePairSchema):
    passages = List(Dict(), metadata={"description": "a and b: a file, first_line and last_line."})


def _report(slug: str, asked: dict[str, list[str]]) -> similar.SimilarityReport:
    contest = access().contest(slug)
    earlier = similar.chosen_contests(access(), contest, asked["earlier"])
    return site().similarity.report(db(), contest, earlier)


def _upload(version: Version) -> dict[str, Any]:
    bot = version.bot
    return {"contest": bot.contest.slug, "bot": bot.name, "owner": bot.owner, "version": version.id}


def _pair(pair: similar.AlikePair) -> dict[str, Any]:
    a, b = pair.a.version, pair.b.version
    named = {"a": a.bot.name, "b": b.bot.name, "upload_a": _upload(a), "upload_b": _upload(b)}
    return pair.figures._asdict() | named


def _place(extract: Extract) -> dict[str, Any]:
    first, last = extract.lines[0].number, extract.lines[-1].number
    return {"file": extract.file, "first_line": first, "last_line": last}


@api.get("/contests/<slug>/similar")
@for_staff
@api.input(EarlierContestsSchema, location="query", arg_name="asked")
@api.output(SimilaritySchema)
def similar_code(slug: str, asked: dict[str, list[str]]) -> dict[str, Any]:
    """Pairs of bots whose code is alike, the most alike first. It accuses nobody."""
    report = _report(slug, asked)
    return {
        "is_up_to_date": report.is_up_to_date,
        "pairs": list(map(_pair, report.pairs)),
        "mostly_common": list(map(_upload, report.mostly_common)),
        "left_out": [_upload(version) | {"reason": why} for version, why in report.left_out],
    }


@api.get("/contests/<slug>/similar/<int:a>/<int:b>")
@for_staff
@api.input(EarlierContestsSchema, location="query", arg_name="asked")
@api.output(PassagesSchema)
def similar_pair(slug: str, a: int, b: int, asked: dict[str, list[str]]) -> dict[str, Any]:
    """Where the two versions of a listed pair match."""
    report = _report(slug, asked)
    if not (pair := similar.pair_in(report, a, b)):
        raise Refused("Those two versions are not a pair in the list.", 404)
    passages = similar.passages(db(), site().cache, report, pair)
    return _pair(pair) | {"passages": [{"a": _place(p.a), "b": _place(p.b)} for p in passages]}


@api.get("/contests/<slug>/submissions")
@for_staff
def submissions_zip(slug: str) -> Response:
    """A zip of each entrant's entry, or of their last upload if none works."""
    return download_submissions(access().contest(slug))
