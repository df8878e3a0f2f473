"""What to tell someone whose upload holds no program."""

from referee_sandbox.intake.languages import LANGUAGES
from referee_sandbox.intake.making import listed
from referee_sandbox.intake.project import Project, first_bytes
from referee_sandbox.intake.unpack import ARCHIVE_SUFFIXES

_OTHER_LANGUAGES = {
    ".ts": "TypeScript can't be run as it is: send the JavaScript that tsc makes from it.",
    **dict.fromkeys((".kt", ".scala"), "Kotlin and Scala can't be built here: send a .jar."),
    **dict.fromkeys(
        (".cs", ".hs", ".swift", ".zig", ".ml", ".dart"),
        "There is no compiler for that language here: send a Linux executable that needs no other"
        " files.",
    ),
}
_HINTS = {
    **_OTHER_LANGUAGES,
    ".rar": "RAR archives can't be opened here: use zip.",
    ".7z": "7z archives can't be opened here: use zip.",
    ".ipynb": "A notebook can't be run: export it as a .py file.",
    ".docx": "A Word document can't be run: save the code as plain text.",
    ".rtf": "Rich text can't be run: save the code as plain text.",
    ".lnk": "That is a Windows shortcut: send the file that it points to.",
    ".class": "Send the .java files, or a runnable .jar.",
    **dict.fromkeys(ARCHIVE_SUFFIXES, "Of several archives, send only the one that holds the bot."),
    ".exe": "Windows programs can't run here: send the source.",
}
_MAC_PROGRAMS = (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


def nothing_found(project: Project) -> str:
    suffixes = " ".join(suffix for language in LANGUAGES.values() for suffix in language.suffixes)
    hints = {_HINTS[file.suffix.lower()] for file in project.ending_in(*_HINTS)}
    starts = (first_bytes(project.folder / file) for file in project.files)
    if not hints and any(start in _MAC_PROGRAMS for start in starts):
        hints.add("Programs built for a Mac can't run here: send the source.")
    return " ".join(
        [
            f"No program was found among: {listed(project.files)}.",
            *sorted(hints),
            f"Referee looks for a bot.toml, a source file such as main.* ({suffixes}), or a Linux"
            " executable.",
        ]
    )


def hints_on_languages(project: Project) -> list[str]:
    files = project.ending_in(*_OTHER_LANGUAGES)[:1]
    return [f"{file}: {_OTHER_LANGUAGES[file.suffix.lower()]}" for file in files]
