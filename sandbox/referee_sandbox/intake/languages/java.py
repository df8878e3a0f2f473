"""Maven and Gradle need the network, so we follow their layout and call javac ourselves."""

import os
import re
import shlex
from collections.abc import Iterable

from referee_sandbox.intake import set_aside
from referee_sandbox.intake.languages.base import OUTPUT, Language, Way, quoted
from referee_sandbox.intake.languages.provisions import GSON, wanted_by
from referee_sandbox.intake.project import File, Project

# Left to itself, Java sizes its heap and its threads for the whole host.
_SMALL = "-XX:+UseSerialGC -XX:ActiveProcessorCount=1 -XX:-UsePerfData"
_JAVA = f"java {_SMALL} -Xms16m -Xmx${{REFEREE_HEAP_MB}}m"
_JAVAC = f"javac -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-Xmx1g -encoding UTF-8 -d {OUTPUT}"
_MAIN = r"\bvoid\s+main\s*\("


def _classes(code: str) -> tuple[str | None, str | None]:
    """The names of the public class, and of the class that holds `main`."""
    depth = 0
    public = None
    current = None
    with_main = None
    marks = rf"[{{}}]|{_MAIN}|\b(public\s+(?:final\s+|abstract\s+)?)?(?:class|enum|record)\s+(\w+)"
    for found in re.finditer(marks, code):
        depth += (found[0] == "{") - (found[0] == "}")
        if found[2] and depth == 0:
            current = found[2]
            public = found[2] if found[1] else public
        elif found[0].startswith("void"):
            with_main = with_main or current
    return public, with_main


def _package(project: Project, file: File) -> list[str]:
    found = re.search(r"\bpackage\s+([\w.]+)", project.bare_code(file))
    return found[1].split(".") if found else []


def _source_root(project: Project, file: File) -> File:
    package = tuple(_package(project, file))
    is_in_place = package and file.parent.parts[-len(package) :] == package
    return file.parents[len(package)] if is_in_place else file.parent


def _named_by(project: Project, manifest: File) -> list[File]:
    """Its main class, or else all that lies where Maven and Gradle keep a project's sources."""
    text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", project.text(manifest))
    properties = dict(re.findall(r"<([\w.-]+)>([\w.]+)<", text))
    text = re.sub(r"\$\{([\w.-]+)\}", lambda found: properties.get(found[1], ""), text)
    pattern = r"(?i)main-?class(?:name)?(?:\.set)?\W{1,40}([\w.]+)"
    names = {name.rpartition(".")[2] for name in re.findall(pattern, text)}
    sources = project.ending_in(".java")
    usual = [file for file in sources if file.is_relative_to(manifest.parent / "src/main/java")]
    return [file for file in sources if file.stem in names] or usual


def _path_of(places: Iterable[object]) -> str:
    return shlex.quote(os.pathsep.join(dict.fromkeys(map(str, places))))


def _ways(project: Project, program: File) -> list[Way]:
    """All its sources, and then only those that the program needs."""
    every = project.ending_in(".java")
    edits: dict[File, bytes | None] = {file: None for file in every if file.stem == "module-info"}
    own = [file for file in every if file not in project.set_aside and file not in edits]
    parts = [file for file in own if file != program and not JAVA.has_main(project, file)]
    sources = []
    for file in (program, *parts):
        public, _ = _classes(project.bare_code(file))
        proper = file.with_stem(public[:200]) if public else file  # javac insists that they match
        if proper != file and (file == program or proper not in project):
            edits |= {file: None, proper: (project.folder / file).read_bytes()}
        if file == program or proper == file or proper not in project:  # else a stray copy
            sources.append(proper)

    roots = [_source_root(project, file) for file in (program, *own)]
    resources = [root.parent / "resources" for root in roots]
    jars = [
        file
        for file in project.ending_in(".jar")
        if project.set_aside.get(file) in (None, set_aside.LIBRARY)
    ]
    places = [".", *jars, *(each for each in resources if (project.folder / each).is_dir()), *roots]
    start = [*_package(project, program), _classes(project.bare_code(program))[1] or program.stem]
    provisions = wanted_by(project, GSON)
    gson = f'"{os.pathsep}${{{GSON.variable}}}"' if provisions else ""
    run = f"{_JAVA} -cp {_path_of([OUTPUT, *places])}{gson} {shlex.quote('.'.join(start))}"
    javac = f"{_JAVAC} -cp {_path_of(['.', *jars])}{gson} -sourcepath {_path_of(roots)}"
    return [
        Way(f"{javac} {quoted(dict.fromkeys(files))}", run, edits, provisions=provisions)
        for files in (sources, sources[:1])
    ]


JAVA = Language(
    name="java",
    title="Java",
    suffixes=(".java",),
    tools=("javac",),
    package="default-jdk-headless",
    ways=_ways,
    main=_MAIN,
    reads_input=r"\bSystem\.in\b|\bFileDescriptor\.in\b|\bIO\.readln\b",
    manifests=("pom.xml", "build.gradle", "build.gradle.kts"),
    named_by=_named_by,
    parts=("conf", "release"),
)
JAR = Language(
    name="jar",
    title="A runnable jar",
    suffixes=(".jar",),
    tools=("java",),
    package="default-jdk-headless",
    ways=lambda _, program: [Way(None, f"{_JAVA} -jar {quoted([program])}")],
    parts=JAVA.parts,
    is_text=False,
)
