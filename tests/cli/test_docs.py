"""The manual says what the program does."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from small_projects import STALE, WRONG, add_calc, write_report
from support import BINARY

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "data/skill/SKILL.md"]
every_page = pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def code_in(page):
    spans = re.findall(r"`([^`]+)`", re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S))
    return [span.replace("\n", " ") for span in spans] + "".join(blocks(page, "(?:sh|console)")).splitlines()


@every_page
def test_commands_and_options_exist(nightfix, page):
    verbs = subprocess.check_output([ROOT / "dev", "help"], text=True)
    for code in code_in(page):
        for line in re.findall(r"(?:^|[|&$] |/)nightfix ((?:[a-z]|--)[^|&>#;]*)", code):
            nightfix(*shlex.split(line), "--help", status=0)
        for verb in re.findall(r"\./dev ([a-z]+)", code):
            assert verb == "help" or f"\n  {verb} " in verbs


@every_page
def test_settings_are_accepted(nightfix, project, page):
    for settings in blocks(page, "toml"):
        # A block that opens with a path in a comment shows a data file.
        if not settings.startswith("# data/"):
            project.write({"nightfix.toml": settings})
            nightfix("config", cwd=project.root, status=0)


@every_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_setting_is_explained(nightfix, project):
    in_effect, table = set(), ""
    for line in nightfix("config", cwd=project.root, status=0).out.splitlines():
        if line.startswith("["):
            table = line.strip("[]") + "."
        elif key := re.match(r"([\w.]+) = ", line):
            in_effect.add(table + key[1])
    reference = (ROOT / "docs/settings.md").read_text().split("## Reference")[1]
    assert set(re.findall(r"^\| `([\w.]+)` \|", reference, re.M)) == in_effect


def test_every_command_and_option_is_explained(nightfix):
    page = (ROOT / "docs/commands.md").read_text()
    for name in re.findall(r"^  ([a-z]+)  ", nightfix("--help").out, re.M):
        assert re.search(rf"`{name}[` ]", page), name
        for option in re.findall(r"^  (--[\w-]+)", nightfix(name, "--help").out, re.M):
            assert re.search(rf"[` ]{option}[` ]", page), (name, option)


def test_the_walk_through_runs_as_written(project):
    add_calc(project)
    write_report(project, STALE, WRONG).rename(project.root.parent / "nightly.txt")
    path = f"{BINARY.parent}:{os.environ['PATH']}"
    for line in blocks(ROOT / "docs/commands.md", "sh")[0].splitlines():
        done = subprocess.run(line, shell=True, cwd=project.root, env={**os.environ, "PATH": path}, capture_output=True)
        assert done.returncode == int("exits 1" in line), (line, done)
    assert project.branch == "main" and len(project.git("branch", "--list", "fix-*-*").splitlines()) == 2
