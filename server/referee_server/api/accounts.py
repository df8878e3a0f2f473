from typing import Any

from sqlalchemy import select

from referee_server.api import schemas
from referee_server.api.blueprint import api, needs_token
from referee_server.db import Bot, writing
from referee_server.http.context import access, db
from referee_server.http.safety import limit_logins
from referee_server.services.accounts import accounts
from referee_server.services.refusals import Refused


@api.get("/me")
@api.output(schemas.MeSchema)
@needs_token
def me() -> dict[str, Any]:
    """Who the token belongs to, and their bots."""
    user = access().logged_in()
    bots = db().scalars(select(Bot).where(Bot.entrant_id.in_(access().entrants.values())))
    return {"name": user.name, "is_organiser": user.is_organiser, "bots": bots.all()}


@api.post("/tokens")
@limit_logins
@api.input(schemas.CredentialsSchema, arg_name="given")
@api.output(schemas.TokenSchema, 201)
def make_token(given: dict[str, Any]) -> dict[str, Any]:
    """Trade a name and a password for a token."""
    if not (user := accounts.check_password(db(), given["name"], given["password"])):
        raise Refused("Wrong name or password.", 401)
    with writing(db()):
        token, secret = accounts.add_token(db(), user, given["label"])
    return {"id": token.id, "label": token.label, "created_at": token.created_at, "token": secret}


@api.get("/tokens")
@api.output(schemas.TokensSchema)
@needs_token
def tokens() -> dict[str, Any]:
    """Your tokens."""
    return {"tokens": accounts.tokens_of(db(), access().logged_in())}


@api.delete("/tokens/<int:number>")
@api.output({}, 204)
@needs_token
def revoke_token(number: int) -> str:
    """Revoke a token."""
    user = access().logged_in()
    with writing(db()):
        accounts.revoke_token(db(), user, number)
    return ""
