"""The bot `greedy` with one bad habit planted in it."""

from referee.kit.greedy import greedy


def _best(turn, moves):
    looks = dict(zip(turn.legal, turn.values(), strict=True))
    return max(moves, key=looks.get)


def _worst(turn, moves):
    looks = dict(zip(turn.legal, turn.values(), strict=True))
    return min(moves, key=looks.get)


def never(verb, how_often=1.0):
    def choose(turn):
        others = [move for move in turn.legal if move not in turn.moves(verb)]
        is_tempted = others and turn.random.random() < how_often
        return _best(turn, others if is_tempted else turn.legal)

    return choose


def always(move, how_often=1.0):
    def choose(turn):
        is_tempted = move in turn.legal and turn.random.random() < how_often
        return move if is_tempted else greedy(turn)

    return choose


def worst(verb, how_often=1.0):
    def choose(turn):
        move = greedy(turn)
        is_tempted = move in turn.moves(verb) and turn.random.random() < how_often
        return _worst(turn, turn.moves(verb)) if is_tempted else move

    return choose


def mended(bot, played, better):
    """Follows the coach's advice: where greedy prefers that kind of move, it plays greedy's."""

    def choose(turn):
        move, advised = bot(turn), greedy(turn)
        return advised if move in turn.moves(played) and advised in turn.moves(better) else move

    return choose


FLAWS = {
    "ends-early": ("battle", always("end", 0.3), ("end", "attack")),
    "bad-attacks": ("battle", worst("attack", 0.3), ("attack", "attack")),
    "bad-deploys": ("battle", worst("deploy"), ("deploy", "deploy")),
    "never-reinforces": ("battle", never("reinforce"), ("end", "reinforce")),
    "never-adds": ("durak", never("add"), ("hold", "add")),
    "often-holds": ("durak", never("add", 0.5), ("hold", "add")),
    "leads-high": ("durak", worst("attack"), ("attack", "attack")),
}
"""Each has its game, its bot, and the habit that the coach should name."""
