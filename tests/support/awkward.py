"""The right result for each file in tests/inputs: a fault's kind, and words to be told."""

PLAYS = (None, ())
BOTS = {
    "bots/debug_prints.py": PLAYS,
    "bots/loud_stderr.py": PLAYS,
    "bots/no_flush.py": PLAYS,
    "bots/slow_start.py": PLAYS,
    "bots/leaves_child.py": PLAYS,
    "bots/no_flush.c": ("start", ("flush",)),
    "bots/raises.py": ("crash", ("status 1", "KeyError: 'missing'")),
    "bots/dies_at_launch.py": ("start", ("not_installed",)),
    "bots/wrong_move.py": ("illegal", ("attack everybody", "deploy 0")),
    "bots/bare_move.py": ("timeout", ("`deploy 0`", '{"move": ')),
    "bots/endless_line.py": ("output", ("16 MB",)),
    "bots/eats_memory.py": ("memory", ("512 MB",)),
    "uploads/made_on_a_mac.zip": PLAYS,
    "uploads/made_on_windows.zip": PLAYS,
    "uploads/really_a_tarball.zip": PLAYS,
}
REFUSED = {
    "uploads/two_candidates.zip": ("old.py", "new.py", "bot.toml", "run = "),
    "uploads/no_program.zip": ("notes.txt", "main.*", ".py"),
    "uploads/cut_short.zip": ("damaged",),
}
LOGS = {
    "bots/debug_prints.py": ("thinking about deploy", '{"depth": 3}', "hmm"),
    "bots/loud_stderr.py": ("log cut", "bytes dropped"),
}
