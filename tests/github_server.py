"""A loopback stand-in for GitHub's REST API, after its documentation, with a second host for downloads."""

import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

ACTIONS = "/repos/o/proj/actions"
RUN_URL = "https://github.com/o/proj/actions/runs/7"


def gitbox_mail(job, commit, outcome="failed"):
    return (
        f'The GitHub Actions job "{job}" on proj.git/topic has {outcome}.\nRun started by GitHub user u.\n\n'
        f"Head commit for run:\n{commit} / U <u@example.com>\nMend test/test_a.py::TestA::test_old\n\n"
        "FAILED test/test_a.py::TestA::test_old before commit a1b2c3d\n\n"
        f"Report URL: {RUN_URL}\n\nWith regards,\nGitHub Actions via GitBox\n"
    )


class Server:
    """`routes` maps a path to a reply, or to a list of replies of which the last repeats.

    A reply is (status, headers, body), a function of the query that gives one, or None to drop the connection.
    """

    def __init__(self):
        self.routes, self.requests = {}, []
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url = urlsplit(self.path)
                server.requests.append((url.path, self.headers.get("Authorization")))
                reply = server.routes.get(url.path, (404, {}, {"message": "Not Found"}))
                if isinstance(reply, list):
                    reply = reply.pop(0) if len(reply) > 1 else reply[0]
                if reply is None:
                    return
                status, headers, body = reply(parse_qs(url.query)) if callable(reply) else reply
                body = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                for name, value in {"Content-Length": len(body), **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *arguments):
                pass

        self.http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.http.server_port}"
        threading.Thread(target=self.http.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.http.shutdown()
        self.http.server_close()

    def count(self, path):
        return sum(asked == path for asked, _ in self.requests)


class GitHub:
    def __init__(self, cache):
        self.api, self.storage = Server(), Server()
        self.env = {"GITHUB_API_URL": self.api.url, "GH_TOKEN": "ghp_secret0123456789", "XDG_CACHE_HOME": str(cache)}

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.api.close()
        self.storage.close()

    def add_pages(self, path, key, items):
        def page(query):
            size, number = int(query.get("per_page", [30])[0]), int(query.get("page", [1])[0])
            link = f'<{self.api.url}{path}?per_page={size}&page={number + 1}>; rel="next"'
            shown = items[(number - 1) * size : number * size]
            headers = {"Link": link} if number * size < len(items) else {}
            return 200, headers, {"total_count": len(items), key: shown} if key else shown

        self.api.routes[path] = page

    def add_download(self, path, content):
        self.api.routes[path] = (302, {"Location": f"{self.storage.url}/blob{path}?signature=1"}, b"")
        self.storage.routes[f"/blob{path}"] = (200, {"Content-Encoding": "gzip"}, gzip.compress(content))

    def add_run(self, commit, jobs, artifacts=(), conclusion="failure", path=f"{ACTIONS}/runs/7"):
        """A job is (name, conclusion, log), and an artifact (name, zip). Their ids count from 1."""
        run = {
            "id": 7,
            "name": "CI",
            "head_sha": commit,
            "conclusion": conclusion,
            "created_at": "2026-03-04T01:00:00Z",
        }
        self.api.routes[path] = (200, {}, run)
        listed = []
        for number, (name, result, log) in enumerate(jobs, 1):
            listed.append({"id": number, "run_id": 7, "name": name, "conclusion": result, "steps": []})
            self.api.routes[f"{ACTIONS}/jobs/{number}"] = (200, {}, listed[-1])
            self.add_download(f"{ACTIONS}/jobs/{number}/logs", log.encode("utf-8-sig"))
        self.add_pages(f"{path}/jobs", "jobs", listed)
        listed = []
        for number, (name, content) in enumerate(artifacts, 1):
            listed.append({"id": number, "name": name, "size_in_bytes": len(content), "expired": not content})
            self.add_download(f"{ACTIONS}/artifacts/{number}/zip", content)
        self.add_pages(f"{ACTIONS}/runs/7/artifacts", "artifacts", listed)
