import re
import sys

from referee_sandbox.intake.languages import make
from referee_sandbox.intake.languages.base import Language, Way, quoted
from referee_sandbox.intake.languages.c import CPP, C
from referee_sandbox.intake.project import File, Project

_STARTER = File(".start.py")
_STARTER_TEXT = """\
import os, runpy, sys
sys.path[:0] = map(os.path.abspath, {folders!r})
{start}
"""
_PACKAGE_TEXT = """\
import os
__path__ = [os.path.dirname(os.path.dirname(__file__))]
if os.path.exists(os.path.join(__path__[0], "__init__.py")):
    from .__init__ import *
"""
_FROM = re.compile(r"(?m)^[ \t]*from[ \t]+([\w.]+)[ \t]+import[ \t(]+(\w*)")
_IMPORT = re.compile(r"(?m)^[ \t]*import[ \t]+([\w.]+)")
_NOT_THE_BOTS = {*sys.stdlib_module_names, "numpy", "referee"}


def scripts_in(project: Project, manifest: File) -> dict[File, str]:
    """The commands that a manifest declares, as `name = package.module:function`."""
    scripts: dict[File, str] = {}
    for module, function in re.findall(r"""= ?["']?([\w.]{1,200}):(\w+)""", project.text(manifest)):
        for folder in (manifest.parent, manifest.parent / "src"):
            path = folder.joinpath(*module.split("."))
            files = (File(f"{path}.py"), path / "__init__.py")
            scripts |= {file: function for file in files if file in project}
    return scripts


def _ways(project: Project, program: File) -> list[Way]:
    imported = _imported(project)
    way = _as_script(project, program, imported)
    if any(name.startswith("referee.") for name in imported):
        hiding = {program.with_name("referee.py"), File("referee.py")} - {program}
        way = way._replace(
            edits={**way.edits, **{file: None for file in hiding if file in project}}
        )
    makefile = project.above(program, *make.MAKEFILES)
    if makefile and project.ending_in(*C.suffixes, *CPP.suffixes):  # a part written in C
        return [way._replace(build=make.make_command(makefile), tool="make"), way]
    return [way]


def _imported(project: Project) -> set[str]:
    """Dotted names, such as `package.module` for both `import` and `from package import module`."""
    names = set()
    for file in project.ending_in(".py"):
        if file not in project.set_aside:
            names |= set(_IMPORT.findall(project.text(file)))
            names |= {f"{module}.{name}" for module, name in _FROM.findall(project.text(file))}
    return names


def _as_script(project: Project, program: File, imported: set[str]) -> Way:
    """Runs it as its author did: as a file, as a module of its package, or through a function."""
    is_relative = any(module.startswith(".") for module, _ in _FROM.findall(project.text(program)))
    manifest = project.above(program, *PYTHON.manifests)
    function = scripts_in(project, manifest).get(program) if manifest else None
    if "__main__" in project.text(program):
        function = None
    first_names = {name.partition(".")[0] for name in imported} - _NOT_THE_BOTS
    found_from_above = [
        folder
        for folder in program.parents[1:]
        if any(_holds(project, folder, name) for name in first_names)
    ]
    lost_name = _lost_package_name(project, imported)
    if not (is_relative or function or found_from_above or lost_name):
        # With its folder on the path, a `random.py` that imports random would import itself.
        return Way(
            None, f"python3 {'-P ' if program.stem in _NOT_THE_BOTS else ''}{quoted([program])}"
        )

    home = program.parent
    while home.name and (
        home / "__init__.py" in project or (is_relative and home == program.parent)
    ):
        home = home.parent
    module = list(program.relative_to(home).with_suffix("").parts)
    if is_relative and len(module) == 1:
        lost_name = lost_name or "bot_package"
        module.insert(0, lost_name)
    name = ".".join(module).removesuffix(".__init__")
    if function:
        start = f"sys.exit(__import__({name!r}, fromlist=['*']).{function}())"
    elif is_relative:
        start = f"runpy.run_module({name!r}, run_name='__main__', alter_sys=True)"
    else:
        home = program.parent
        start = f"runpy.run_path(os.path.abspath({str(program)!r}), run_name='__main__')"
    folders = list(dict.fromkeys(map(str, (home, *found_from_above, "."))))
    edits = {_STARTER: _STARTER_TEXT.format(folders=folders, start=start).encode()}
    if lost_name:
        edits[File(lost_name, "__init__.py")] = _PACKAGE_TEXT.encode()
    return Way(None, f"python3 -P {_STARTER}", edits)


def _holds(project: Project, folder: File, name: str) -> bool:
    is_package = (
        name.isidentifier() and len(name) < 200 and (project.folder / folder / name).is_dir()
    )
    return is_package or folder / f"{name}.py" in project


def _lost_package_name(project: Project, imported: set[str]) -> str | None:
    """A package that was sent by itself has lost its folder's name, which its imports still use."""
    if File("__init__.py") not in project and File("__main__.py") not in project:
        return None
    for name in sorted(imported):
        package, _, rest = name.partition(".")
        is_elsewhere = package in _NOT_THE_BOTS or _holds(project, File(), package)
        if package and not is_elsewhere and _holds(project, File(), rest.partition(".")[0]):
            return package[:200]
    return None


PYTHON = Language(
    name="python",
    title="Python",
    suffixes=(".py", ".pyw"),
    tools=("python3",),
    package="python3",
    ways=_ways,
    reads_input=r"\bstdin\b|\binput\(",
    manifests=("pyproject.toml", "setup.cfg", "setup.py"),
    named_by=lambda project, manifest: list(scripts_in(project, manifest)),
    environment={
        "PYTHONUNBUFFERED": "1",
        "PYTHONUTF8": "1",
        "PYTHONDONTWRITEBYTECODE": "1",
        # A set's order is otherwise new in each process, and with it many a bot's play.
        "PYTHONHASHSEED": "0",
        # numpy's idle threads spin, and the bot would pay for them.
        "OPENBLAS_NUM_THREADS": "1",
        "OMP_NUM_THREADS": "1",
    },
)
