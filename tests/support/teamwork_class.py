"""A class that plays real games of Durak, in which ann's bot plays for bob's."""

from random import Random

from referee.games import find_game
from referee_server.db import MatchKind, Version
from referee_server.services.matches.results import name_of_place
from tests.support import classroom
from tests.support.teamwork import Style, real_deals

STUDENTS = ["ann", "bob", "cat", "dan", "eve", "fay", "gus"]
HELPER = "<b>ann-bot"


def hold_class(folder, monkeypatch, games=900):
    """Its ladder has been played, and ann and bob have two versions each."""
    room = classroom.Classroom(folder, "durak", ladder_games=games, final_games=games)
    names = [*STUDENTS, "random", "greedy", "search"]
    field = [Style(blunders=name == "random") for name in names]
    moves = Random(0)
    made_up_games = classroom._games

    def number_of(version_id):
        with room.database.session() as db:
            name = db.get_one(Version, version_id).bot.name
        return names.index(name.removeprefix("<b>").removesuffix("-bot"))

    def real_games(match, deals):
        if match.kind == MatchKind.GRADING:
            yield from made_up_games(match, deals)
            return
        lineup = list(map(number_of, match.lineup))
        for deal in real_deals(find_game("durak"), lineup, deals, field, 1, moves):
            for game in deal:
                game.seats = [name_of_place(lineup.index(int(name))) for name in game.seats]
                yield game

    monkeypatch.setattr(classroom, "_games", real_games)
    for uploaders in (STUDENTS, STUDENTS[:2]):
        for name in uploaders:
            room.upload(name, HELPER if name == "ann" else None)
        room.settle()
    return room
