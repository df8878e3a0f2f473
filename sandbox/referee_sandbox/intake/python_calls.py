"""Follows a Python project's calls, to tell the bot's program from a file that imports it."""

import ast
import re
import threading
import warnings
from collections import defaultdict
from collections.abc import Iterator

from referee_sandbox.intake.languages.python import PYTHON, scripts_in
from referee_sandbox.intake.project import File, Project

Place = tuple[File, str]
"""A file, and the name of one of its functions or classes, or one of the next two."""
IMPORTED = "when imported"
STARTED = "when run"

READS: Place = (File(), "reads stdin")
GREETS: Place = (File(), "says ready")
_KIT = File("referee/kit")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_PARSING = threading.Lock()  # neither the parser nor `catch_warnings` is safe in threads


class Calls:
    def __init__(self, project: Project, files: list[File]) -> None:
        self.unread: list[File] = []
        """Too long, or no Python that we can parse."""
        self.imported: set[File] = set()
        self.callers: dict[Place, set[Place]] = defaultdict(set)
        self._modules = defaultdict(list, kit=[_KIT])
        for file in files:
            self._modules[file.parent.name if file.stem == "__init__" else file.stem].append(file)
        self.callers[READS].add((_KIT, "run"))
        self.callers[GREETS].add((_KIT, "run"))
        for file in files:
            if tree := _parsed(project, file):
                self._add(file, tree)
            else:
                self.unread.append(file)
            if re.search(r"\bready\b", project.code(file)):
                self.callers[GREETS].add((file, IMPORTED))
        for manifest in project.files:
            if manifest.name in PYTHON.manifests and manifest not in project.set_aside:
                for file, function in scripts_in(project, manifest).items():
                    self.callers[file, function].add((file, STARTED))

    def _add(self, file: File, tree: ast.Module) -> None:
        modules, aliases = self._imports(file, tree)
        own = {each.name for each in tree.body if isinstance(each, _DEFINITIONS)}
        for statement in tree.body:
            caller = (file, _part(statement))
            if caller[1] == STARTED or _acts(statement) or file.stem in ("main", "__main__"):
                self.callers[file, IMPORTED].add((file, STARTED))
            for node in ast.walk(statement):
                if _reads_input(node):
                    self.callers[READS].add(caller)
                if isinstance(node, ast.Name) and (node.id in own or node.id in aliases):
                    self.callers[file, node.id].add(caller)
                elif isinstance(node, ast.Name):
                    for module in aliases.get("*", ()):
                        self.callers[module, node.id].add(caller)
                elif isinstance(node, ast.Attribute) and _last_name(node.value) in modules:
                    for module in modules[_last_name(node.value)]:
                        self.callers[module, node.attr].add(caller)

    def _imports(
        self, file: File, tree: ast.Module
    ) -> tuple[dict[str, list[File]], dict[str, list[File]]]:
        """By their names here: the modules that are imported, and where other names are from."""
        modules = {}
        aliases: dict[str, list[File]] = defaultdict(list)
        for node in ast.walk(tree):
            if not isinstance(node, ast.Import | ast.ImportFrom):
                continue
            origin = (node.module or "").split(".") if isinstance(node, ast.ImportFrom) else []
            sources = [each for name in origin for each in self._named(name, file)]
            for alias in node.names:
                name = alias.asname or alias.name.rpartition(".")[2]
                modules[name] = self._named(alias.name.rpartition(".")[2], file)
                aliases[name] += sources
                for source in sources:
                    self.callers[source, alias.name].add((file, name))
                for module in sources + modules[name]:
                    self.imported.add(module)
                    self.callers[module, IMPORTED].add((file, IMPORTED))
        return modules, aliases

    def _named(self, name: str, importer: File) -> list[File]:
        namesakes = [file for file in self._modules.get(name, [])[:20] if file != importer]
        return [file for file in namesakes if file.parent == importer.parent] or namesakes


def _parsed(project: Project, file: File) -> ast.Module | None:
    if project.is_long(file):
        return None
    try:
        with _PARSING, warnings.catch_warnings(action="ignore"):
            return ast.parse(project.text(file))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _part(statement: ast.stmt) -> str:
    if isinstance(statement, _DEFINITIONS):
        return statement.name
    is_guard = isinstance(statement, ast.If) and "__name__" in _names_in(statement.test)
    return STARTED if is_guard else IMPORTED


def _acts(statement: ast.stmt) -> bool:
    """Whether it calls something, and so may start a bot."""
    return not isinstance(statement, _DEFINITIONS) and any(
        isinstance(node, ast.Call) for node in ast.walk(statement)
    )


def _names_in(node: ast.AST) -> Iterator[str]:
    return (each.id for each in ast.walk(node) if isinstance(each, ast.Name))


def _last_name(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) else getattr(node, "attr", "")


def _reads_input(node: ast.AST) -> bool:
    if isinstance(node, ast.Attribute):  # a child process has a `stdin` too
        return (_last_name(node.value), node.attr) in (("sys", "stdin"), ("fileinput", "input"))
    if isinstance(node, ast.Call) and _last_name(node.func) in ("open", "fdopen", "read"):
        return bool(node.args) and getattr(node.args[0], "value", None) in (0, "/dev/stdin")
    if isinstance(node, ast.alias):
        return node.name == "stdin"
    return isinstance(node, ast.Name) and node.id in ("stdin", "input")
