"""What `run` makes of failures that do not simply fail again."""

import pytest
from small_projects import STALE, add_calc, write_report

HEAD = "import os, pathlib, unittest\nSTATE = {}\nclass T(unittest.TestCase):\n"


@pytest.fixture
def reproduce(nightfix, project, tmp_path):
    """Commits test_a.py with these methods, reports those lines, and gives each failure by its name."""

    def run(methods, *lines):
        body = "".join(f"    def test_{name}(self): {code}\n" for name, code in methods.items())
        project.commit("Add", {"test_a.py": HEAD + body})
        report = write_report(project, *lines)
        done = nightfix("run", report, "--json", cwd=project.root, env={"COUNTER": str(tmp_path / "counter")})
        return {failure["test"].split("::")[-1]: failure for failure in done.json["failures"]}

    return run


def failed(name, error):
    return f"FAILED test_a.py::T::test_{name} - {error}"


def failing_every(period, offset):
    count = "path = pathlib.Path(os.environ['COUNTER']); path.open('a').write('.')"
    return f"{count}; self.assertTrue(len(path.read_text()) % {period} != {offset}, 'race')"


@pytest.mark.parametrize("offset", [0, 1], ids=["passes first", "fails first"])
def test_a_flaky_test_gets_its_rate(reproduce, tmp_path, offset):
    found = reproduce({"a": failing_every(2, offset)}, failed("a", "AssertionError: False is not true : race"))
    runs = len((tmp_path / "counter").read_text())
    assert found["test_a"]["outcome"] == found["test_a"]["category"] == "flaky"
    assert f"failed {(runs + offset) // 2} of {runs} runs" in found["test_a"]["note"]


def test_repeats_have_other_hash_seeds(reproduce, tmp_path):
    reproduce({"a": "open(os.environ['COUNTER'], 'a').write(f'{hash(\"a\")} '); self.fail()"}, failed("a", "None"))
    assert len(set((tmp_path / "counter").read_text().split())) > 1


def test_each_victim_gets_the_test_that_poisons_it(reproduce):
    methods = {f"{number:02}": "pass" for number in range(20)}
    methods |= {"03": "STATE['a'] = 1", "11": "STATE['b'] = 1", "05": "STATE['c'] = 1", "07": "STATE['d'] = 1"}
    methods |= {"15": "assert 'a' not in STATE, 'dirty'", "16": "assert 'b' not in STATE, 'dirty'"}
    methods |= {"17": "assert 'a' not in STATE, 'dirty'", "18": "assert not {'c', 'd'} <= set(STATE), 'dirty'"}
    found = reproduce(methods, *(failed(name, "AssertionError: dirty") for name in (15, 16, 17, 18, 19)))
    assert {name: failure["note"].split("after ")[-1] for name, failure in found.items()} == {
        "test_15": "test_a.py::T::test_03",
        "test_16": "test_a.py::T::test_11",
        "test_17": "test_a.py::T::test_03",
        "test_18": "test_a.py::T::test_07 together with tests before that one",
        "test_19": "the 19 tests before it",
    }
    assert found["test_19"]["outcome"] == "not-reproduced"


def test_a_crash_is_told_from_what_it_drags_along(reproduce):
    lost = "RuntimeError: UR_RESULT_ERROR_DEVICE_LOST"
    methods = {"a": "pass", "b": "os.abort()", "c": "pass"}
    found = reproduce(methods, failed("a", lost), failed("b", "Fatal Python error: Aborted"), failed("c", lost))
    assert [found[name]["outcome"] for name in sorted(found)] == ["not-reproduced", "unfixed", "not-reproduced"]
    assert "dragged down by test_a.py::T::test_b" in found["test_c"]["note"]
    assert "dragged" not in found["test_a"]["note"]


def test_a_whole_file_stands_for_its_failing_tests(reproduce):
    found = reproduce({"a": "pass", "b": "self.fail('wrong')", "c": "self.skipTest('no')"}, "FAILED test_a.py")
    assert {name: failure["outcome"] for name, failure in found.items()} == {"test_b": "unfixed"}


def test_of_a_reports_variables_only_the_switches_are_applied(reproduce, project):
    project.configure('test.switches = ["WITH_SLOW"]\n')
    hint = "To execute this test, run the following from the base repo dir:\n"
    hint += "    WITH_SLOW=1 OTHER=1 python test_a.py T.test_a"
    code = "assert 'OTHER' in os.environ or 'WITH_SLOW' not in os.environ, 'slow'"
    found = reproduce({"a": code}, "FAIL: test_a (__main__.T.test_a)\nAssertionError: slow\n\n" + hint)
    assert found["test_a"]["outcome"] == "unfixed"


@pytest.mark.parametrize("library, imports", [("", 1), ("import test_calc", 2)])
def test_a_warm_process_outlives_only_edits_that_it_never_loaded(nightfix, project, tmp_path, library, imports):
    project.configure('test.preload = ["library"]\n')
    add_calc(project)
    project.commit("Add", {"library.py": f"open({str(tmp_path / 'imports')!r}, 'a').write('.')\n{library}\n"})
    done = nightfix("run", write_report(project, STALE), "--json", cwd=project.root, status=0)
    assert done.outcomes == {"test_add": "fixed"}
    assert min(len((tmp_path / "imports").read_text()), 2) == imports
