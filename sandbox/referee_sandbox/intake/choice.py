"""Decides which of a bot's files is the program. docs/bots.md gives the same rules in words."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable

from referee_sandbox.intake import set_aside
from referee_sandbox.intake.languages import LANGUAGES, is_compiled, language_of
from referee_sandbox.intake.languages.c_suffixes import HEADERS
from referee_sandbox.intake.languages.shell import SHELL
from referee_sandbox.intake.project import File, Project, first_bytes
from referee_sandbox.intake.speakers import Speakers, resembles_a_bot, speakers_among

_MOST_CONSIDERED = 1000
"""Of the files nearest the top, so that no upload takes long."""
_USUAL_NAMES = ("main", "bot", "__main__")
_FOR_FOLDER = ("__init__", "index")
_LAUNCHER_NAMES = ("run", "start", "launch", *_USUAL_NAMES)
_STARTS_OTHERS = re.compile(
    r"\b(importlib|__import__|runpy|subprocess|child_process|ctypes)\b"
    r"|\b(exec[lv]?p?e?|os\.system)\("
)
_LAUNCH = re.compile(
    r"(?:exec +)?(?:\w+=\S* +){0,9}(?:(?:\S*/)?(?:python[\d.]*|py|node|java) |\./)[^|<]*"
)
_LONGEST_LAUNCHER = 4000


def runnable(project: Project) -> list[File]:
    """Source files, scripts and Linux executables, the bot's own before those set aside."""
    files = [
        file
        for file in project.files
        if language_of(file)
        or (
            not {".so", ".o", ".node"} & set(file.suffixes)
            and first_bytes(project.folder / file).startswith((b"\x7fELF", b"#!"))
        )
    ]
    return sorted(files, key=lambda file: file in project.set_aside)


def likeliest(project: Project, files: list[File]) -> list[File]:
    """The one of `files` that is the program, or those that may be, the likeliest first."""
    files = [file for file in files if not _is_others_work(project, file)][:_MOST_CONSIDERED]
    if len(files) < 2:
        return files
    named = _named_by_manifests(project)
    speakers = speakers_among(project, files + project.ending_in(*HEADERS))
    files = _narrow(files, lambda file: _could_start(project, file))

    def is_promising(file: File) -> bool:
        is_likely = file in speakers.programs or is_compiled(file) or _is_top_main(file)
        return is_likely or (not _is_ready_made(project, file) and resembles_a_bot(project, file))

    # A bot that happens to be called test_bot.py is taken only if nothing else could be one.
    own = {file for file in files if file not in project.set_aside or file in named}
    if any(map(is_promising, own)):
        files = [file for file in files if file in own and not _is_ready_made(project, file)]
    speaking = [f for f in files if f in speakers.programs or _may_speak_unseen(project, f)]
    if speaking:
        launchers = [file for file in files if launched_by(project, file, speaking)]
        best = _narrow(speaking + launchers, lambda file: file in own)
        best = _best_speakers(project, _narrow(best, lambda file: file in named), speakers)
        if not any(file in named or _is_top_main(file) for file in best):
            best += _doubtful(
                project, files, named if named.isdisjoint(speaking) else set(), speakers
            )
    else:
        best = _narrow(_narrow(files, lambda file: file in own), lambda file: file in named)
        best = _most_like_a_bot(project, best, speakers)
    return sorted(set(best), key=lambda file: (len(file.parts), not _has_usual_name(file), file))


def _best_speakers(project: Project, files: list[File], speakers: Speakers) -> list[File]:
    best = _narrow(files, _is_top_main)
    launchers = {file for file in best if launched_by(project, file, files)}
    best = _narrow(best, lambda file: file in launchers and file.stem.lower() in _LAUNCHER_NAMES)
    best = _narrow(best, lambda file: _has_manifest(project, file))
    # A script that stands alone in the top folder is there to be run.
    at_the_top = [file for file in files if len(file.parts) == 1]
    best = _narrow(best, lambda file: file in launchers and at_the_top == [file])
    best = _narrow(best, lambda file: file not in launchers and file.stem.lower() != "test")
    above_all = File(posixpath.commonpath(best))
    best = _narrow(best, lambda file: _has_usual_name(file) and file.parent == above_all)
    if any(file.stem.lower() == "main" for file in set(best) - speakers.imported):
        best = _narrow(best, lambda file: file not in speakers.imported)
    return best


def _doubtful(
    project: Project, files: list[File], named: set[File], speakers: Speakers
) -> list[File]:
    """These may be unfinished, or we may have missed how they speak. Only their author knows."""
    mains = [file for file in files if _is_top_main(file) and file not in speakers.imported]
    begun = [file for file in mains if file in speakers.readers or resembles_a_bot(project, file)]
    return begun + [file for file in files if file in named]


def _most_like_a_bot(project: Project, files: list[File], speakers: Speakers) -> list[File]:
    """None of them speaks, so whichever we run will fail. Its message should be of use."""
    best = _narrow(files, _is_top_main)
    best = _narrow(best, lambda file: resembles_a_bot(project, file))
    best = _narrow(best, lambda file: file in speakers.readers)
    best = _narrow(best, lambda file: _has_manifest(project, file))
    best = _narrow(best, lambda file: len(file.parts) == 1 or _has_usual_name(file))
    return _narrow(best, lambda file: file not in speakers.imported)


def unused_scripts(project: Project, program: File, files: list[File]) -> set[File]:
    """Those that the program doesn't load or mention, and nor does anything that it uses."""
    unused = defaultdict(set)
    for file in files:
        language = language_of(file)
        if language and language.is_text and not (language.main or _is_others_work(project, file)):
            name = file.parent.name if file.stem in _FOR_FOLDER else file.stem
            unused[file.name if language is SHELL else name].add(file)
    waiting = [program]
    while waiting and unused:
        code = project.code(waiting.pop())
        for word in {*re.findall(r"[\w-]+", code), *re.findall(r"[\w.-]+", code)}:
            waiting += unused.pop(word, ())
    return {file for file in set().union(*unused.values()) - {program} if file.stem != "__init__"}


def launched_by(project: Project, script: File, programs: list[File]) -> File | None:
    """The program, if any, that a shell script does no more than start."""
    if script.suffix not in SHELL.suffixes:
        return None
    lines = project.code(script)[:_LONGEST_LAUNCHER].splitlines()
    steps = (step for line in lines for step in re.split("&&|;", line))
    commands = " ".join(step for step in steps if _LAUNCH.fullmatch(step.strip()))
    names = set(re.findall(r"[\w.-]+", commands))
    started = (file for file in programs if file.name in names and not is_compiled(file))
    return next((file for file in started if file != script), None)


def _narrow(files: list[File], is_better: Callable[[File], object]) -> list[File]:
    return [file for file in files if is_better(file)] or files


def _named_by_manifests(project: Project) -> set[File]:
    named = set()
    for language in LANGUAGES.values():
        for manifest in project.files:
            if manifest.name in language.manifests and _is_at_the_top(manifest):
                named |= {
                    file
                    for file in language.named_by(project, manifest)
                    if language_of(file) is language
                    and project.set_aside.get(file) not in (set_aside.TEST, set_aside.HIDDEN)
                }
    return named


def _is_at_the_top(manifest: File) -> bool:
    """Gradle's own template has its manifest in `app`, and CMake's often has one in `src`."""
    return str(manifest.parent) in (".", "app", "src")


def _has_manifest(project: Project, file: File) -> bool:
    language = language_of(file)
    return any(File(name) in project for name in (language.manifests if language else ()))


def _is_others_work(project: Project, file: File) -> bool:
    is_library = file.suffix == ".jar" and file.parent.name.lower() in ("lib", "libs")
    reason = project.set_aside.get(file)
    return is_library or reason in (set_aside.HIDDEN, set_aside.TOOL, set_aside.LIBRARY)


def _could_start(project: Project, file: File) -> bool:
    language = language_of(file)
    return not (language and language.main) or language.has_main(project, file)


def _is_ready_made(project: Project, file: File) -> bool:
    return file.suffix == ".jar" or first_bytes(project.folder / file) == b"\x7fELF"


def _may_speak_unseen(project: Project, file: File) -> bool:
    """We can't follow a compiled program, an unknown language, or code that is loaded by name."""
    if _is_ready_made(project, file):
        return True
    if _is_top_main(file) and _STARTS_OTHERS.search(code := project.code(file)):
        return not re.search(r"""["']hello\\?["']""", code)  # which would make it a referee
    return not language_of(file) and resembles_a_bot(project, file)


def _has_usual_name(file: File) -> bool:
    return file.stem.lower() in _USUAL_NAMES


def _is_top_main(file: File) -> bool:
    return len(file.parts) == 1 and _has_usual_name(file) and bool(language_of(file))
