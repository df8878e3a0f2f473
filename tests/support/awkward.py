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
    "uploads/two_candidates.zip": ("old.py", "new.py", "bot.toml", "program = "),
    "uploads/no_program.zip": ("notes.txt", "main.*", ".py"),
    "uploads/cut_short.zip": ("damaged",),
}
LOGS = {
    "bots/debug_prints.py": ("thinking about deploy", '{"depth": 3}', "hmm"),
    "bots/loud_stderr.py": ("log cut", "bytes dropped"),
}

# Every other file in projects/ passes its check. These are told the words, and pass or fail.
PROJECTS_THAT_FAIL = {
    "stale-make-plays-old-build.zip": ("#error the new source was compiled",),
    "name-gbk-module.zip": ("unknown encoding",),
    "py-input-prompt.py": ("Other text came before the reply on its line",),
    "py-pretty-json.py": ("a reply must be on one line",),
}
PROJECTS_WITH_FILES_LEFT_OUT = {
    "link-in-github-zip.zip": ("README.md", "a link"),
    "entry-vscode-history.zip": (".history", "editor"),
    "entry-maven-wrapper.zip": ("mvnw", "build script"),
    "entry-zip-and-report.zip": ("report.pdf", "bot.zip"),
    "entry-cargo-and-script.zip": ("try.sh", "use it"),
    "java-maven-junit.zip": ("src/test/", "a test"),
    "py-shadow-referee.zip": ("referee.py", "rename"),
}


def assert_right_verdict(project, reason, making):
    words = PROJECTS_THAT_FAIL.get(project)
    assert all(word in reason for word in words) if words else reason is None, (project, reason)
    assert making["program"] and "OLD" not in (reason or "")
    if project in PROJECTS_WITH_FILES_LEFT_OUT:
        file, word = PROJECTS_WITH_FILES_LEFT_OUT[project]
        assert word in {each["file"]: each["reason"] for each in making["left_out"]}[file]
