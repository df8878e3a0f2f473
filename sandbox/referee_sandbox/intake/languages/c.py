from referee_sandbox.intake import set_aside
from referee_sandbox.intake.languages import make
from referee_sandbox.intake.languages.base import OUTPUT, Language, Way, quoted
from referee_sandbox.intake.languages.c_suffixes import C_SOURCES, CPP_SOURCES
from referee_sandbox.intake.languages.includes import includes_of
from referee_sandbox.intake.languages.provisions import CJSON, NLOHMANN_JSON, wanted_by
from referee_sandbox.intake.project import File, Project


def _ways(project: Project, program: File) -> list[Way]:
    """Its own tool; then the sources that its manifest names; all; and only those that it uses."""
    sources = [
        file
        for file in project.ending_in(*C.suffixes, *CPP.suffixes)
        if file != program
        and project.set_aside.get(file) not in (set_aside.HIDDEN, set_aside.PRODUCT)
    ]
    mains = {file for file in sources if C.has_main(project, file)}
    others_folders = {file.parent for file in mains} - set(program.parents)
    parts = [file for file in sources if file not in mains]
    own = [f for f in parts if f not in project.set_aside and others_folders.isdisjoint(f.parents)]
    used = _used(project, program, own + parts)
    choices = [{*used, *own}, set(used)]
    manifest = project.above(program, *C.manifests)
    if manifest and program in (named := make.named_by(project, manifest)):
        choices.insert(0, {file for file in own if file in named} or set(used))
    provisions = wanted_by(project, CJSON, NLOHMANN_JSON)
    links = "-lcjson -lm" if CJSON.name in provisions else "-lm"
    ways = [_directly(project, [program, *sorted(each)], links) for each in choices]
    mended = ways[0].edits
    tools = [way._replace(edits={**mended, **way.edits}) for way in make.own_ways(project, program)]
    return [way._replace(provisions=provisions) for way in (*tools, *ways)]


def _used(project: Project, program: File, parts: list[File]) -> list[File]:
    """The sources that are named like a header that the program or one of them includes."""
    by_stem = {file.stem.lower(): file for file in reversed(parts)}
    used: list[File] = []
    newest = [program]
    while newest and len(used) < 500:
        headers = includes_of(project, newest).files
        newest = [by_stem.pop(stem) for stem in {h.stem.lower() for h in headers} & by_stem.keys()]
        used += newest
    return used


def _directly(project: Project, sources: list[File], links: str) -> Way:
    includes = includes_of(project, sources)
    sources = [file for file in sources if file == sources[0] or file not in includes.files]
    usual = [File(), File("include")] if (project.folder / "include").is_dir() else [File()]
    flags = ["-O2 -pthread", *(f"-I{folder}" for folder in usual)]
    # After the system's folders, so that a `time.h` of the bot's can't hide the real one.
    flags += [f"-idirafter {quoted([each])}" for each in includes.folders if each not in usual]
    options = " ".join(flags)
    in_c = [file for file in sources if file.suffix == ".c"]
    if in_c == sources:
        return Way(f"gcc {options} -o {OUTPUT} {quoted(sources)} {links}", OUTPUT, includes.edits)
    objects = {file: f"{OUTPUT}-{number}.o" for number, file in enumerate(in_c)}
    steps = [f"gcc {options} -c {quoted([file])} -o {made}" for file, made in objects.items()]
    linked = quoted(objects.get(file, file) for file in sources)
    steps.append(f"g++ -std=gnu++20 {options} -o {OUTPUT} {linked} {links}")
    return Way(" && ".join(steps), OUTPUT, includes.edits)


C = Language(
    name="c",
    title="C",
    suffixes=C_SOURCES,
    tools=("gcc",),
    package="gcc",
    ways=_ways,
    main=r"(?m)(?:^|\b(?:int|void|auto|signed|int32_t)\s{1,9})main\s*\(",
    reads_input=r"\b(stdin|cin|scanf|getchar|STDIN_FILENO)\b|\bread\(0",
    manifests=(make.CMAKE_LISTS, *make.MAKEFILES),
    named_by=make.named_by,
)
CPP = C._replace(name="cpp", title="C++", suffixes=CPP_SOURCES, tools=("g++",), package="g++")
