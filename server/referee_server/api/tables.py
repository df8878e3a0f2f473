from typing import Any

from referee_server.api import schemas
from referee_server.api.blueprint import api, needs_token
from referee_server.db import Role, writing
from referee_server.http.context import access, db, site, wake
from referee_server.services.unrated import tables


@api.post("/contests/<slug>/tables")
@api.input(schemas.OpponentsSchema, arg_name="given")
@api.output(schemas.TableSchema, 201)
@needs_token
def sit_down(slug: str, given: dict[str, list[int]]) -> dict[str, Any]:
    """Start a game against active bots, given by their ids: any partners, then the opponents."""
    user = access().logged_in()
    contest = access().contest(slug)
    company = list(map(access().bot, given["opponents"]))
    table = tables.sit_down(db(), user, contest, company, site().settings.tables)
    wake(Role.TABLES)
    return tables.state_of(table)


@api.get("/tables/<int:number>")
@api.output(schemas.TableSchema)
@needs_token
def table(number: int) -> dict[str, Any]:
    """Your game, as your seat sees it."""
    return tables.state_of(tables.table_for(db(), access().logged_in(), number))


@api.post("/tables/<int:number>/moves")
@api.input(schemas.MoveSchema, arg_name="given")
@api.output(schemas.TableSchema)
@needs_token
def move(number: int, given: dict[str, Any]) -> dict[str, Any]:
    """Make your move."""
    return tables.state_of(
        tables.make_move(db(), access().logged_in(), number, given["turn"], given["move"])
    )


@api.delete("/tables/<int:number>")
@api.output({}, 204)
@needs_token
def leave(number: int) -> str:
    """Give up your game."""
    user = access().logged_in()
    with writing(db()):
        tables.leave(db(), tables.table_for(db(), user, number))
    return ""
