"""Some frameworks hold the MCP SDK at version 1. `scripts/check-wheel` runs the server beside one."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement


def test_a_plain_install_has_the_sdk_in_either_major_version():
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text(encoding="utf-8"))
    (sdk,) = (need for need in map(Requirement, project["project"]["dependencies"]) if need.name == "mcp")
    assert sdk.marker is None
    assert "1.30.0" in sdk.specifier
    assert "2.4.1" in sdk.specifier
