"""A pytest plug-in. The machine has no Docker, and no network to install Referee from again."""


def _can_run(item):
    names_what_is_missing = "docker" in item.name or "as-user" in item.name
    return not names_what_is_missing and "wheel" not in item.fixturenames


def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=[item for item in items if not _can_run(item)])
    items[:] = filter(_can_run, items)
