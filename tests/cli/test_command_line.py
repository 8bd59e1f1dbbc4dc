"""Help, mistakes, the manual page and the completions."""

import re
import subprocess

import pytest
from support import BINARY

REPORT = "FAILED test/test_a.py::TestA::test_one - AssertionError: no\n"


@pytest.fixture(scope="module")
def commands(nightfix):
    listing = nightfix("--help", status=0).out.split("Commands\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in listing.splitlines()]


def test_every_command_has_help_with_an_example(nightfix, commands):
    assert {"parse", "config", "mcp"} < set(commands)
    for name in commands:
        page = nightfix(name, "--help", status=0).out
        assert f"Usage: nightfix {name} " in page
        assert "nightfix " in page.split("\nExamples\n")[1]
    assert nightfix("help", "parse").out == nightfix("parse", "-h").out


def test_version(nightfix):
    assert re.fullmatch(r"nightfix \d+\.\d+\.\d+\n", nightfix("--version", status=0).out)


@pytest.mark.parametrize(
    ("words", "cause", "next_step"),
    [
        ([], "no command", "--help"),
        (["prase", "x"], "no command `prase`", "Did you mean `parse`?"),
        (["parse", "x", "--ofline"], "no option --ofline", "Did you mean `--offline`?"),
        (["parse", "x", "--off"], "no option --off", "Did you mean `--offline`?"),
        (["parse", "x", "-z"], "no option -z", "parse --help"),
        (["parse"], "needs REPORT", "parse --help"),
        (["parse", "x", "--repo"], "needs --repo DIR", "parse --help"),
        (["parse", "x", "--repo", ""], "must not be empty", "parse --help"),
        (["parse", "x", "--repo", "--offline"], "--offline follows it", "--repo=--offline"),
        (["parse", "x", "--offline=no"], "takes no value", "alone"),
        (["config", "extra"], "`extra`", "config --help"),
        (["completions", "ksh"], "ksh", "bash, zsh and fish"),
    ],
)
def test_a_mistake_gets_its_cause_and_a_next_step(nightfix, words, cause, next_step):
    plain = nightfix(*words, status=2)
    assert plain.out == "" and cause in plain.err and next_step in plain.err
    told = nightfix("--json", *words, status=2).json
    assert cause in told["error"] and next_step in told["next_step"]


def test_common_options_go_before_or_after_the_command(nightfix, project):
    before = nightfix("--json", "--repo", project.root, "config", status=0)
    assert before.json == nightfix("config", f"--repo={project.root}", "--json", status=0).json


@pytest.mark.parametrize("name", ["[a,b]", "parse", "a b=c", "--json", "-x"])
def test_operands_stay_as_they_are(nightfix, tmp_path, name):
    (tmp_path / name).write_text(REPORT)
    words = ["--", name] if name.startswith("-") else [name]
    assert "test_one" in nightfix("parse", *words, cwd=tmp_path, status=0).out
    assert nightfix("parse", "--json", *words, cwd=tmp_path).json["tests"][0]["name"] == "test_one"


def test_a_dash_is_standard_input(nightfix):
    assert nightfix("parse", "-", "--json", stdin=REPORT, status=0).json["tests"][0]["name"] == "test_one"


def test_output_that_cannot_be_written_is_an_error():
    with open("/dev/full", "w") as full:
        done = subprocess.run([BINARY, "--help"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2 and "No space left" in done.stderr


def test_the_manual_page_is_sound_and_has_every_command(nightfix, commands):
    page = nightfix("manual", status=0).out
    shown = subprocess.run(["mandoc", "-Werror", "-Tutf8"], input=page, capture_output=True, text=True)
    assert (shown.returncode, shown.stderr) == (0, "")
    text = re.sub(".\b", "", shown.stdout)
    assert all(re.search(rf"^ +{name} .*\[OPTION", text, re.M) for name in commands)


BASH = """source "$1"; read -ra COMP_WORDS <<<"$2"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
_nightfix; printf '%s\\n' "${COMPREPLY[@]}" """
FISH = 'source $argv[1]; complete -C "$argv[2]"'
ZSH = """zmodload zsh/zpty; zpty shell zsh -f
zpty -w shell "fpath=(${1:h} \\$fpath); autoload compinit; compinit -uD; nightfix() { print -l GOT \\$@[-1] END; exit }"
zpty -w shell "$2"$'\\t'; zpty -r shell seen '*GOT?'$'\\n''*END*'; print -r -- ${${seen##*GOT}%END*}"""


@pytest.mark.parametrize(("shell", "script"), [("bash", BASH), ("fish", FISH), ("zsh", ZSH)], ids=lambda x: x[:4])
def test_completions_complete(nightfix, tmp_path, shell, script):
    file = tmp_path / "_nightfix"
    file.write_text(nightfix("completions", shell, status=0).out)
    for line, expected in [
        ("nightfix pars", "parse"),
        ("nightfix --repo . conf", "config"),
        ("nightfix parse --offl", "--offline"),
        ("nightfix mcp --tru", "--trust-commit"),
        ("nightfix completions z", "zsh"),
    ]:
        argv = [shell, "-c", script, *([] if shell == "fish" else [shell]), file, line]
        done = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True, timeout=60)
        assert done.stdout.split()[:1] == [expected], (line, done)
