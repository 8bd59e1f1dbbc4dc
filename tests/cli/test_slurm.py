"""Builds and tests through a real Slurm."""

import json
import os
import signal
import subprocess

import pytest
from small_projects import STALE, add_calc, write_report
from support import BINARY
from verdicts import check, results

from lab.slurm import SlurmCluster, can_start, wait_for

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("slurm")]

TESTS = """
    import os, pathlib, tempfile, time, unittest
    class T(unittest.TestCase):
        def test_passes(self): tempfile.mkdtemp()
        def test_fails(self): self.fail("job " + os.environ.get("SLURM_JOB_ID", "none"))
        def test_skips(self): self.skipTest("no")
        def test_crashes(self): os.abort()
        def test_waits(self):
            started = pathlib.Path("build/test-started")
            if not started.exists():
                started.write_text(os.environ["SLURM_JOB_ID"])
                time.sleep(300)
"""
BUILD = """
    import os, pathlib, sys, time
    os.makedirs("build", exist_ok=True)
    started = pathlib.Path("build/build-started")
    is_first = not started.exists()
    started.write_text(os.environ.get("SLURM_JOB_ID", ""))
    if is_first and "SLOW_BUILD" in os.environ:
        time.sleep(300)
    sys.exit(os.environ.get("BROKEN_BUILD"))
"""


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    if not can_start():
        pytest.skip("needs root, network namespaces and Slurm")
    cluster = SlurmCluster(tmp_path_factory.mktemp("slurm"))
    yield cluster
    cluster.stop()


@pytest.fixture
def project(project):
    project.configure('build.command = ["{python}", "make.py"]\nslurm.options = ["--partition=main"]\n')
    project.commit("Add", {"test_a.py": TESTS, "make.py": BUILD})
    return project


def start(project, slurm, *tests, **variables):
    command = [BINARY, "test", "--json", "--executor", "slurm", *(f"test_a.py::T::{test}" for test in tests)]
    env = {**os.environ, **slurm.env, **variables}
    return subprocess.Popen(command, cwd=project.root, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def job_in(project, marker):
    path = project.root / "build" / marker
    return wait_for(lambda: path.exists() and path.read_text())


def test_verdicts_are_those_of_a_local_run(nightfix, project, slurm):
    expected = {"T::test_passes": "passed", "T::test_fails": "failed", "T::test_skips": "skipped"}
    expected |= {"T::test_crashes": "crashed", "T::test_absent": "not-found"}
    remote = check(nightfix, project, "test_a.py", expected, "--executor", "slurm", env=slurm.env)
    assert remote["T::test_fails"]["error"].split()[-1].isdigit()
    assert project.read("build/build-started").isdigit()
    assert check(nightfix, project, "test_a.py", expected)["T::test_fails"]["error"].endswith("job none")


def test_a_long_file_is_spread_over_jobs(nightfix, project, slurm):
    many = """
        import os, pytest
        @pytest.mark.parametrize("number", range(400))
        def test_it(number):
            open(f"build/ran-{number}-in-{os.environ['SLURM_JOB_ID']}", "w").close()
    """
    project.commit("Add", {"test_many.py": many})
    found = results(nightfix, project, "--executor", "slurm", "test_many.py", env=slurm.env)
    assert found["test_many.py"]["verdict"] == "passed"
    ran = [path.name.split("-") for path in (project.root / "build").glob("ran-*")]
    assert sorted(int(parts[1]) for parts in ran) == list(range(400))
    assert len({parts[3] for parts in ran}) == 2


def test_cancelled_jobs_are_submitted_again(project, slurm):
    process = start(project, slurm, "test_waits", "test_fails", SLOW_BUILD="1")
    slurm("scancel", job_in(project, "build-started"))
    slurm("scancel", job_in(project, "test-started"))
    out, err = process.communicate(timeout=120)
    assert [result["verdict"] for result in json.loads(out)["results"]] == ["passed", "failed"], err
    assert err.count(b"submitting it again") == 2


def test_a_whole_run_survives_a_cancelled_job(project, slurm):
    base = add_calc(project)
    command = [BINARY, "run", "--json", "--executor", "slurm", write_report(project, STALE, commit=base)]
    env = {**os.environ, **slurm.env, "SLOW_BUILD": "1"}
    process = subprocess.Popen(command, cwd=project.root, env=env, stdout=subprocess.PIPE)
    slurm("scancel", job_in(project, "build-started"))
    [failure] = json.loads(process.communicate(timeout=120)[0])["failures"]
    assert (failure["outcome"], failure["commit"]) == ("fixed", project.head)


@pytest.mark.parametrize("end", [signal.SIGINT, signal.SIGKILL])
def test_ending_nightfix_cancels_its_jobs(project, slurm, end):
    process = start(project, slurm, "test_waits")
    assert job_in(project, "test-started") in slurm.jobs()
    process.send_signal(end)
    process.communicate(timeout=60)
    wait_for(lambda: not slurm.jobs())


def test_a_failed_build_is_not_a_lost_job(project, slurm):
    _, err = start(project, slurm, "test_passes", BROKEN_BUILD="error: no such header").communicate(timeout=60)
    assert b"the build failed with status 1" in err
    assert b"submitting it again" not in err


def test_a_refused_job_is_an_error_and_no_failure(nightfix, project, slurm):
    project.configure('slurm.build_options = ["--partition=absent"]\n')
    done = nightfix("test", "--executor", "slurm", "test_a.py", cwd=project.root, env=slurm.env, status=2)
    assert "Invalid partition" in done.err.splitlines()[-2]
