"""Print the dependencies in pyproject.toml, each pinned to its declared minimum version."""

import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
for requirement in project["dependencies"]:
    if ">=" not in requirement:
        raise SystemExit(f"The dependency {requirement} declares no minimum version.")
    print(requirement.replace(">=", "==", 1))
