"""An install with pip ignores constraints.txt, so pyproject.toml must bound the versions itself."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
# pdfplumber pins the first. The others raise their major version with most releases.
UNBOUNDED = {"pdfminer.six", "certifi", "cryptography"}


def test_no_requirement_admits_an_untried_major_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = (line for lines in project["optional-dependencies"].values() for line in lines)
    requirements = map(Requirement, [*project["dependencies"], *extras])
    assert {one.name for one in requirements if one.specifier.contains("9999")} == UNBOUNDED
