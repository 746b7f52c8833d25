"""Make pytest reach `properties/` through its link in the package, so each module has one name."""

from pathlib import Path

LINKED = ["spec", "impl", "properties", "proofs"]
collect_ignore = LINKED


def pytest_configure(config):
    def through_link(argument):
        path = Path(argument).absolute()
        if any(path.is_relative_to(config.rootpath / folder) for folder in LINKED):
            return str(config.rootpath / "src/exactcert" / path.relative_to(config.rootpath))
        return argument

    config.args[:] = map(through_link, config.args)
