import re
import shlex

from referee_sandbox.intake.languages.base import OUTPUT, Commands, Language, Project, quoted

# Left to itself, Java sizes its heap and its threads for the whole host.
_SMALL = "-XX:+UseSerialGC -XX:ActiveProcessorCount=1 -XX:-UsePerfData"
_JAVA = f"java {_SMALL} -Xms16m -Xmx$((REFEREE_MEMORY_MB * 7 / 10))m"
_JAVAC = f"javac -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-Xmx1g -encoding UTF-8 -d {OUTPUT}"
_NOT_CODE = re.compile(r'//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"?|\'(?:\\.|[^\'\\])\'', re.S)
_MAIN = r"\bvoid\s+main\s*\("


def _classes(code: str) -> tuple[str | None, str | None]:
    """The names of the public class, and of the class that holds `main`."""
    depth = 0
    public = None
    current = None
    with_main = None
    marks = rf"[{{}}]|{_MAIN}|\b(public\s+(?:final\s+|abstract\s+)?)?(?:class|enum|record)\s+(\w+)"
    for found in re.finditer(marks, code, re.ASCII):
        depth += (found[0] == "{") - (found[0] == "}")
        if found[2] and depth == 0:
            current = found[2]
            public = found[2] if found[1] else public
        elif found[0].startswith("void"):
            with_main = with_main or current
    return public, with_main


def _commands(project: Project) -> Commands:
    code = _NOT_CODE.sub(" ", project.text)
    public, with_main = _classes(code)
    package = re.search(r"\bpackage\s+([\w.]+)", code, re.ASCII)
    start = f"{package[1] + '.' if package else ''}{with_main or project.entry.stem}"
    sources = project.sources()
    rename = ""
    if public and public != project.entry.stem:  # javac insists that they match
        sources[0] = project.entry.with_stem(public)
        rename = f"mv {quoted([project.entry, sources[0]])} && "
    return f"{rename}{_JAVAC} {quoted(sources)}", f"{_JAVA} -cp {OUTPUT}:. {shlex.quote(start)}"


JAVA = Language(
    name="java",
    title="Java",
    suffixes=(".java",),
    tools=("javac",),
    package="default-jdk-headless",
    commands=_commands,
    main=_MAIN,
    parts=("conf", "release"),
)
JAR = Language(
    name="jar",
    title="A runnable jar",
    suffixes=(".jar",),
    tools=("java",),
    package="default-jdk-headless",
    commands=lambda project: (None, f"{_JAVA} -jar {project.main}"),
    parts=JAVA.parts,
    is_text=False,
)
