import os

import pytest
from support import Nightfix, Project


@pytest.fixture(scope="session", autouse=True)
def isolated_environment(tmp_path_factory):
    """No test sees the user's git settings or tokens, and none can reach GitHub."""
    home = tmp_path_factory.mktemp("home")
    config = home / "gitconfig"
    config.write_text(
        "[user]\nname = nightfix tests\nemail = tests@example.invalid\n"
        "[init]\ndefaultBranch = main\n[advice]\ndetachedHead = false\n"
        '[protocol "file"]\nallow = always\n[gc]\nauto = 0\n[maintenance]\nauto = false\n'
    )
    for name in ("GH_TOKEN", "GITHUB_TOKEN", "CI", "NO_COLOR", "GITHUB_STEP_SUMMARY"):
        os.environ.pop(name, None)
    os.environ.update(
        GIT_CONFIG_GLOBAL=str(config),
        GIT_CONFIG_NOSYSTEM="1",
        GITHUB_API_URL="http://127.0.0.1:1",
        GH_CONFIG_DIR=str(home),
    )


@pytest.fixture(scope="session")
def nightfix():
    return Nightfix()


@pytest.fixture
def project(tmp_path):
    return Project.create(tmp_path / "project")
