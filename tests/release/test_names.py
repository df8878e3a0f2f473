import ast
from collections import defaultdict

from tests.support import ROOT


def test_no_two_classes_share_a_name():
    places = defaultdict(list)
    for package in ("referee", "sandbox", "server"):
        for path in (ROOT / package).rglob("*.py"):
            for node in ast.parse(path.read_text()).body:
                if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                    places[node.name].append(str(path.relative_to(ROOT)))
    assert len(places) > 100
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}
