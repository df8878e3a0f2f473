"""Tells from its path that a file is not the bot's own code."""

import re
from pathlib import PurePosixPath

from referee_sandbox.intake.archives import CLUTTER_REASON

HIDDEN = CLUTTER_REASON
TEST = "a test"
TOOL = "a build script"
LIBRARY = "a library"
PRODUCT = "an old build"
SPARE = "an example or an old copy"

_FOLDERS = {
    HIDDEN: r"\..*|nbproject",
    LIBRARY: r"node_modules|vendor(ed)?|third.?party|3rd.?party|extern(al)?|deps|site-packages",
    PRODUCT: r"build|out|target|dist|obj|cmake-build-.*|cmakefiles|.*\.egg-info",
    TEST: r"(unit.?)?tests?|__tests__|specs?|benches|benchmarks?",
    SPARE: r"old|old[-_ ].*|.*[-_ ]old|backups?|archived?|opponents?|docs?"
    r"|(example|sample)(s|.?bots)?",
}
_FILES = {
    TEST: r"(?i:test_.*\.\w+|.*[-_.](tests?|spec)\.\w+|conftest\.py)|\w+Tests?\.java",
    TOOL: r"mvnw|gradlew|(maven|gradle)-wrapper\.jar|MavenWrapperDownloader\.java|configure"
    r"|setup\.py|noxfile\.py|build\.rs|(build|compile|install|setup)\.sh|.*\.config\.[cm]?js",
}
_DOCUMENT = r"(readme|licen[cs]e|copying)(\..*)?|\..*|.*\.(pdf|docx?|odt|pages|rtf|md|html?|pptx?)"


def why_set_aside(file: PurePosixPath) -> str | None:
    return _reason_and_depth(file)[0]


def outermost(file: PurePosixPath) -> str:
    """The folder for whose sake a file is set aside, or else the file itself."""
    depth = _reason_and_depth(file)[1]
    return "/".join(file.parts[:depth]) + ("/" if depth < len(file.parts) else "")


def _reason_and_depth(file: PurePosixPath) -> tuple[str | None, int]:
    for depth, folder in enumerate(file.parts[:-1], 1):
        if folder == "java":  # below this come packages, which may have any name
            break
        for reason, pattern in _FOLDERS.items():
            if re.fullmatch(pattern, folder.lower()):
                return reason, depth
    reasons = (reason for reason, pattern in _FILES.items() if re.fullmatch(pattern, file.name))
    return next(reasons, None), len(file.parts)


def is_document(name: str) -> bool:
    """Whether it is a report, a read-me or the like, which people hand in beside their code."""
    return bool(re.fullmatch(_DOCUMENT, name.lower()))
