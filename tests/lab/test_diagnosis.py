import re

import pytest


def test_triage_ranks_each_guilty_commit_first(make_lab, nightfix):
    lab = make_lab("stale_xfail", "cuda_tolerance", "hard_coded_cuda", "wrong_kernel", "needs_cuda", built=False)
    groups = nightfix("triage", lab.report, "--repo", lab.repo, "--since", lab.history.last_good, "--json").json[
        "groups"
    ]
    assert len(groups) == 5
    for group in groups:
        scenario = lab.expected[group["tests"][0]]
        assert set(group["tests"]) == set(scenario.failing)
        assert group["category"] == {"tolerance": "undecided"}.get(scenario.category, scenario.category)
        assert group["suspects"][0]["commit"] == lab.history.commits[scenario.commits[0].subject]


@pytest.mark.slow
def test_run_tells_a_wrong_kernel_from_an_upstream_change(make_lab, nightfix):
    lab = make_lab("wrong_kernel", "shared_regression")
    failures = nightfix("run", lab.report, "--repo", lab.repo, "--json", status=1).json["failures"]
    for failure in failures:
        scenario = lab.expected[failure["test"]]
        assert failure["category"] == scenario.category
        assert failure["culprit"] == lab.history.commits[scenario.commits[0].subject]
    assert "The CPU variant, test_relu_cpu, fails in the same way" in nightfix(
        "brief", "test_relu_xpu", "--repo", lab.repo
    ).out.replace("\\", "")
    brief = nightfix("brief", "test_silu_xpu_float32", "--repo", lab.repo).out
    assert all(
        part in brief for part in ("struct SiluFunctor", "void silu_kernel_cuda", "+    return x / (1 + std::exp(x));")
    )


@pytest.mark.slow
def test_an_ordering_fault_in_aot_inductor_is_traced_to_its_emitters(make_lab, nightfix):
    lab = make_lab("wrapper_order")
    [failure] = nightfix("run", lab.report, "--repo", lab.repo, "--json", status=1).json["failures"]
    assert failure["category"] == "backend-bug"
    brief = nightfix("brief", "--repo", lab.repo).out.replace("\\", "")
    use, definition = re.search(
        r"`__check_inputs_outputs` at line (\d+) but defines it only at line (\d+)", brief
    ).groups()
    assert int(use) < int(definition)
    emitters = re.findall(r"is emitted at (torch/_inductor/codegen/cpp_wrapper_cpu\.py):(\d+), in (\w+)", brief)
    assert emitters[1][2] == "generate_input_output_runtime_checks" != emitters[0][2]
    for file, line, _ in emitters:
        assert "__check_inputs_outputs(" in (lab.repo / file).read_text().splitlines()[int(line) - 1]
