"""The protocol, spoken by hand. The last test has the official client."""

import json
import os
import signal
import subprocess
import time

import pytest
from support import BINARY, run_client

REPORT = "FAILED test/test_a.py::TestA::test_one - AssertionError: no\n"
SLOW_BUILD = """
    import os, pathlib, time
    pathlib.Path("build").mkdir(exist_ok=True)
    pathlib.Path("build/pid.new").write_text(str(os.getpid()))
    os.rename("build/pid.new", "build/pid")
    while not os.path.exists("build/go"):
        time.sleep(0.02)
"""


class Server:
    def __init__(self, *options):
        self.process = subprocess.Popen(
            [BINARY, "mcp", *options], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
        )
        self.notifications = []
        self.last_id = 0

    def send(self, method, params, answered=True):
        self.last_id += 1
        message = {"jsonrpc": "2.0", "method": method, "params": params, **({"id": self.last_id} if answered else {})}
        print(json.dumps(message), file=self.process.stdin)
        return self.last_id

    def receive(self):
        while "id" not in (message := json.loads(self.process.stdout.readline())):
            self.notifications.append(message)
        return message

    def ask(self, method, **params):
        sent = self.send(method, params)
        answer = self.receive()
        assert answer["id"] == sent
        return answer

    def call(self, tool, is_error=False, **arguments):
        result = self.ask("tools/call", name=tool, arguments=arguments, _meta={"progressToken": "p"})["result"]
        assert result["isError"] == is_error, result
        assert json.loads(result["content"][0]["text"]) == result["structuredContent"]
        return result["structuredContent"]


@pytest.fixture
def server(project):
    started = Server("--repo", project.root)
    with started.process:
        yield started


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def build_pid(project):
    """Gives the project a build that waits for build/go. Called, it waits for the build and gives its process."""
    project.commit("Add a build", {"build.py": SLOW_BUILD})
    project.configure('[build]\ncommand = ["{python}", "build.py"]\n')

    def started():
        until((project.root / "build/pid").exists)
        return project.read("build/pid")

    return started


def has_ended(pid):
    return not os.path.exists(f"/proc/{pid}/cwd")


def test_greeting_and_tools(server):
    greeting = server.ask("initialize", protocolVersion="2025-06-18")["result"]
    assert greeting["protocolVersion"] == "2025-06-18" and "`verify`" in greeting["instructions"]
    assert server.ask("initialize", protocolVersion="1999")["result"]["protocolVersion"] == "2025-11-25"
    tools = {tool["name"]: tool for tool in server.ask("tools/list")["result"]["tools"]}
    assert {"parse", "build", "wait", "cancel"} < set(tools) and "mcp" not in tools
    assert tools["parse"]["annotations"]["readOnlyHint"] and not tools["build"]["annotations"]["readOnlyHint"]
    assert not any({"config", "trust_commit"} & set(tool["inputSchema"]["properties"]) for tool in tools.values())


def test_a_tool_gives_what_its_command_prints(server, nightfix):
    text = REPORT + "noise\n" * 100_000
    assert server.call("parse", report_text=text) == {
        **nightfix("parse", "-", "--json", stdin=text).json,
        "exit_status": 0,
    }


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("parse", {"reports": ["--help"]}, "cannot read the report --help"),
        ("config", {"repo": "--version"}, "no folder --version"),
        ("config", {"config": "mine.toml"}, "no argument `config`"),
        ("parse", {"reports": "one"}, "array of strings"),
        ("parse", {"reports": ["a\0b"]}, "array of strings"),
        ("parse", {"offline": "yes"}, "boolean"),
        ("parse", {}, "needs REPORT"),
        ("wait", {}, "needs the argument `job`"),
        ("wait", {"job": 7}, "no job 7"),
    ],
)
def test_bad_arguments_are_errors_of_the_tool(server, tool, arguments, cause):
    result = server.call(tool, is_error=True, **arguments)
    assert cause in result["error"] and result["next_step"]


def test_bad_messages_do_not_end_the_session(server):
    deep = "[" * 100_000 + "]" * 100_000
    for line, code in [
        ("{oops", -32700),
        ("[]", -32600),
        (f'{{"id": {deep}, "method": "ping"}}', -32600),
        ('{"id": 1, "method": "resources/list"}\r', -32601),
        ('{"id": 1, "method": "tools/call", "params": 3}', -32602),
        ('{"id": 1, "method": "tools/call", "params": {"name": "parse", "arguments": []}}', -32602),
    ]:
        print(line, file=server.process.stdin)
        assert server.receive()["error"]["code"] == code
    assert server.ask("ping")["result"] == {}


def test_calls_in_hand_are_answered_when_the_input_ends(nightfix):
    call = {"id": 1, "method": "tools/call", "params": {"name": "parse", "arguments": {"report_text": REPORT}}}
    answer = nightfix("mcp", stdin=json.dumps(call), status=0).json
    assert answer["result"]["structuredContent"]["tests"][0]["name"] == "test_one"


def test_a_build_outlives_its_call(server, project, build_pid):
    job = server.call("build", wait_seconds=0)["job"]
    build_pid()
    abandoned = server.send("tools/call", {"name": "wait", "arguments": {"job": job}})
    server.send("notifications/cancelled", {"requestId": abandoned}, answered=False)
    assert server.call("wait", job=job, wait_seconds=0.2)["running"]
    assert server.call("parse", report_text=REPORT)["exit_status"] == 0
    project.write({"build/go": ""})
    assert server.call("wait", job=job)["exit_status"] == 0


def test_progress_is_passed_on(server, project, build_pid):
    project.write({"build/go": ""})
    server.call("build")
    progress = [note["params"] for note in server.notifications]
    assert [step["progress"] for step in progress] == list(range(1, len(progress) + 1))
    assert "build" in progress[0]["message"].lower() and progress[0]["progressToken"] == "p"


def test_cancel_stops_a_job(server, build_pid):
    job = server.call("build", wait_seconds=0)["job"]
    pid = build_pid()
    assert server.call("cancel", is_error=True, job=job)["error"] == "interrupted"
    assert has_ended(pid)


@pytest.mark.parametrize("how", ["notification", "end of input", signal.SIGTERM, signal.SIGKILL])
def test_no_build_is_left_behind(server, build_pid, how):
    patience = 0 if how == "end of input" else 60
    call = server.send("tools/call", {"name": "build", "arguments": {"wait_seconds": patience}})
    pid = build_pid()
    if how == "notification":
        server.send("notifications/cancelled", {"requestId": call}, answered=False)
    elif how == "end of input":
        server.process.stdin.close()
    else:
        server.process.send_signal(how)
    until(lambda: has_ended(pid))


def test_the_official_client_drives_a_whole_fix(project):
    test = """
        import unittest

        from shapes import area


        class TestShapes(unittest.TestCase):
            def test_area(self):
                self.assertEqual(area(3, 4), 12)
    """
    base = project.commit(
        "Add shapes", {"shapes.py": "def area(width, height):\n    return width + height\n", "test_shapes.py": test}
    )
    report = "FAILED test_shapes.py::TestShapes::test_area - AssertionError: 7 != 12\n"

    seen = run_client("agent.cjs", BINARY, project.root, stdin=report)

    assert {"parse", "triage", "build", "test", "bisect", "parity", "brief", "verify", "status"} < set(seen["tools"])
    assert seen["triage"]["groups"][0]["tests"] == ["test_shapes.py::TestShapes::test_area"]
    assert seen["run"]["exit_status"] == 1 and seen["waits"] and seen["progress"]
    assert "7 != 12" in seen["brief"]["briefs"][0]["text"]
    assert seen["wrong"]["committed"] is None and seen["wrong"]["refusal"]
    assert seen["test"]["results"][0]["verdict"] == "passed"
    assert seen["status"]["failures"][0]["outcome"] == "fixed"
    assert seen["right"]["committed"] == seen["export"]["fixes"][0]["commit"] == project.head
    assert project.git("log", "--format=%s", f"{base}..") == "--Multiply the sides"
    assert "agent" in project.git("log", "-1", "--format=%b")
    assert project.changes == ""
