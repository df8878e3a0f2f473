"""Made-up bots in every language, each a starter with functions added, and disguised copies.

All come from one small grammar, so honest ones have many lines in common by chance.
"""

import random
import re
from typing import NamedTuple

from tests.support import SAMPLES


class Syntax(NamedTuple):
    main: str
    function: str = "int {0}(int {1}, int {2}, int *{3}) {{"
    new: str = "int {0} = {1};"
    change: str = "{0} {1} {2};"
    test: str = "if ({0}) {{"
    loop: str = "for (int {0} = 0; {0} < {1}; {0}++) {{"
    result: str = "return {0};"
    ends: tuple[str, str, str] = ("}", "}", "}")
    """Of a function, a test and a loop."""
    comment: str = "//"


SYNTAXES = {
    "python": Syntax(
        *("main.py", "def {0}({1}, {2}, {3}):", "{0} = {1}", "{0} {1} {2}", "if {0}:"),
        *("for {0} in range({1}):", "return {0}", ("", "", ""), "#"),
    ),
    "c": Syntax("main.c"),
    "cpp": Syntax("main.cpp", "int {0}(int {1}, int {2}, std::vector<int> &{3}) {{"),
    "java": Syntax("Main.java", "static int {0}(int {1}, int {2}, int[] {3}) {{"),
    "javascript": Syntax(
        *("main.js", "function {0}({1}, {2}, {3}) {{", "let {0} = {1};"),
        loop="for (let {0} = 0; {0} < {1}; {0}++) {{",
    ),
    "go": Syntax(
        *("main.go", "func {0}({1} int, {2} int, {3} []int) int {{", "{0} := {1}", "{0} {1} {2}"),
        *("if {0} {{", "for {0} := 0; {0} < {1}; {0}++ {{", "return {0}"),
    ),
    "rust": Syntax(
        *("src/main.rs", "fn {0}({1}: i32, {2}: i32, {3}: &[i32]) -> i32 {{"),
        *("let mut {0} = {1};", "{0} {1} {2};", "if {0} {{", "for {0} in 0..{1} {{"),
    ),
    "shell": Syntax(
        *("main.sh", "{0}() {{ local {1}=$1 {2}=$2 {3}=$3", "(( {0} = {1} ))", "(( {0} {1} {2} ))"),
        *("if (( {0} )); then", "for (( {0} = 0; {0} < {1}; {0}++ )); do", "echo $(( {0} ))"),
        *(("}", "fi", "done"), "#"),
    ),
}
DISGUISES = ("renamed", "reordered", "commented", "reformatted", "constants", "dead code")
_NAME = re.compile(r"\b[vf]\d+\b")


def _expression(luck, names, depth=2):
    name = luck.choice(names)
    if not depth or luck.random() < 0.25:
        return luck.choice([name, name, str(luck.randrange(2, 50)), f"v2[{name}]"])
    left, right = _expression(luck, names, depth - 1), _expression(luck, names, depth - 1)
    sums = [f"{left} {sign} {right}" for sign in "+-*/%"]
    return luck.choice([*sums, f"f{luck.randrange(9)}({left}, {right}, v2)"])


def _block(luck, syntax, names, depth):
    lines, names = [], list(names)
    for _ in range(luck.randint(2, 4) + (depth == 1)):
        kind, value, fresh = luck.random(), _expression(luck, names), f"v{len(names) + 1}"
        if kind < 0.15 and depth < 3:
            test = f"{value} {luck.choice(['<', '>', '==', '!=', '>='])} {luck.choice(names)}"
            inside = _block(luck, syntax, names, depth + 1)
            lines += [(depth, syntax.test.format(test)), *inside, (depth, syntax.ends[1])]
        elif kind < 0.3 and depth < 3:
            head = syntax.loop.format(fresh, luck.choice(names))
            inside = _block(luck, syntax, [*names, fresh], depth + 1)
            lines += [(depth, head), *inside, (depth, syntax.ends[2])]
        elif kind < 0.65:
            lines.append((depth, syntax.new.format(fresh, value)))
            names.append(fresh)
        else:
            sign = luck.choice(["=", "+=", "-=", "*="])
            lines.append((depth, syntax.change.format(luck.choice(names), sign, value)))
    return lines


def functions(language, seed, count=12):
    """Each is a list of lines, with their depths."""
    luck, syntax = random.Random(f"{language} {seed}"), SYNTAXES[language]
    return [
        [
            (0, syntax.function.format(f"f{number}", "v0", "v1", "v2")),
            *_block(luck, syntax, ["v0", "v1"], 1),
            (1, syntax.result.format(_expression(luck, ["v0", "v1"]))),
            (0, syntax.ends[0]),
        ]
        for number in range(count)
    ]


def bot(language, written=(), disguises=()):
    """Its files. With nothing written, it is the untouched starter."""
    luck, syntax, starter = random.Random(1), SYNTAXES[language], SAMPLES / language
    paths = (path for path in starter.rglob("*.*") if "__pycache__" not in path.parts)
    files = {path.relative_to(starter).as_posix(): path.read_text() for path in paths}
    texts = [_text(luck, syntax, function, disguises) for function in written]
    if "reordered" in disguises:
        luck.shuffle(texts)
        files[re.sub("(?i)main", "more", syntax.main)] = "\n".join(texts[::2])
        texts = texts[1::2]
    files[syntax.main] += "\n" + "\n".join(texts)
    return files


def _text(luck, syntax, function, disguises):
    lines = []
    for depth, line in function:
        if "dead code" in disguises and depth and line not in syntax.ends and luck.random() < 0.25:
            dead = [syntax.new.format(f"unused{len(lines)}", "v0 * 0")]
            if luck.random() < 0.4:
                never = syntax.change.format("v1", "+=", _expression(luck, ["v0", "v1"]))
                dead = [syntax.test.format("v0 != v0"), f"    {never}", syntax.ends[1]]
            lines += ["    " * depth + each for each in dead]
        if "commented" in disguises and luck.random() < 0.5:
            lines.append(f"{'    ' * depth}{syntax.comment} my own idea if it's (any) good")
        lines.append("    " * depth + line)
    text = "\n".join(lines) + "\n"
    if "constants" in disguises:
        text = re.sub(r"(?<![\w$])\d+\b(?!\.)", lambda _: str(luck.randrange(100, 999)), text)
    if "renamed" in disguises:
        text = _NAME.sub(lambda found: f"my_{found[0][::-1]}_thing", text)
    if "reformatted" in disguises:
        text = text.replace("    ", "\t").replace(", ", ",\n\t\t").replace("\n", "\r\n\r\n")
        text = text.replace(" + ", "+").replace(" * ", "*").replace(") {", ")\r\n{")
    return text
