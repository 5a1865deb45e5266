"""GitHub's REST API on loopback: the routes that the grader uses, with their documented limits."""

import io
import json
import re
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlencode, urlsplit

REPOSITORY = "school/hw-alice"
BOT = "github-actions[bot]"


def build_zip(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def build_repository(full_name, private=True):
    owner = {"login": full_name.partition("/")[0]}
    number = int.from_bytes(full_name.encode(), "big") % 999_983
    return {"id": number, "full_name": full_name, "owner": owner, "private": private}


class MockGitHub(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.tokens = {}  # token: (login, permissions)
        self.pulls, self.comments, self.artifacts = [], [], []
        self.blobs = {}  # by artifact id or commit
        self.faults = []  # (method, status, headers, message), each answered once
        self.requests = []
        self._ids = count(1000)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def create_token(self, permissions, login=BOT):
        token = f"token{next(self._ids)}"
        self.tokens[token] = login, permissions
        return token

    def open_pull(self, commit, base=REPOSITORY, source=None, number=7, branch="work", **overrides):
        head = {"sha": commit, "ref": branch, "repo": build_repository(source or base)}
        pull = {
            "number": number,
            "state": "open",
            "head": head,
            "base": {"repo": build_repository(base)},
        }
        self.pulls.append(pull | overrides)
        return self.pulls[-1]

    def add_comment(self, login, body, issue=(REPOSITORY, 7)):
        comment = {"id": next(self._ids), "user": {"login": login}, "body": body, "issue": issue}
        self.comments.append(comment)
        return comment

    def upload_artifact(self, run, name, data, **overrides):
        number = next(self._ids)
        self.blobs[str(number)] = data
        artifact = {"id": number, "name": name, "size_in_bytes": len(data), "expired": False}
        self.artifacts.append(artifact | {"run": run} | overrides)

    def create_run_event(self, pull, conclusion="failure"):
        """The workflow_run event of a check of the pull request's head."""
        number, base, head = next(self._ids), pull["base"]["repo"], pull["head"]
        return {
            "id": number,
            "event": "pull_request",
            "conclusion": conclusion,
            "html_url": f"{self.url}/{base['full_name']}/actions/runs/{number}",
            "head_sha": head["sha"],
            "head_branch": head["ref"],
            "head_repository": head["repo"],
            "repository": base,
            "pull_requests": [],
        }

    @property
    def writes(self):
        return [method for method, _ in self.requests if method != "GET"]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        api, url = self.server, urlsplit(self.path)
        self.route, self.query = url.path, dict(parse_qsl(url.query))
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        api.requests.append((self.command, self.route))
        token = self.headers.get("authorization", "").removeprefix("Bearer ")
        if self.route.startswith("/storage/"):  # like the real storage, it takes no token
            return self.send_reply(401 if token else 200, api.blobs[self.route[9:]])
        if api.faults and api.faults[0][0] == self.command:
            _, status, headers, message = api.faults.pop(0)
            return self.send_reply(status, {"message": message}, headers)
        if token not in api.tokens:
            return self.send_reply(401, {"message": "Bad credentials"})
        self.login, granted = api.tokens[token]
        for pattern, (scope, handler) in _ROUTES.items():
            if match := re.fullmatch(pattern, f"{self.command} {self.route}"):
                level = "read" if self.command == "GET" else "write"
                if scope and granted.get(scope) not in (level, "write"):
                    required_headers = {
                        "x-accepted-github-permissions": f"{scope.replace('-', '_')}={level}"
                    }
                    error = {"message": "Resource not accessible by integration"}
                    return self.send_reply(403, error, required_headers)
                try:
                    return handler(self, api, *match.groups())
                except StopIteration:
                    break
        return self.send_reply(404, {"message": "Not Found"})

    do_POST = do_PATCH = do_GET

    def send_reply(self, status, content, headers=None):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        default_headers = {"content-length": len(data), "x-ratelimit-remaining": 900}
        for name, value in (default_headers | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def send_page(self, items, key=None):
        size, number = min(int(self.query.get("per_page", 30)), 100), int(self.query.get("page", 1))
        pages = {"prev": number - 1} if number > 1 else {}
        if number * size < len(items):
            pages |= {"next": number + 1, "last": -(-len(items) // size)}
        links = [
            f'<{self.server.url}{self.route}?{urlencode(self.query | {"page": n})}>; rel="{rel}"'
            for rel, n in pages.items()
        ]
        part = items[(number - 1) * size : number * size]
        content = {"total_count": len(items), key: part} if key else part
        self.send_reply(200, content, {"link": ", ".join(links)} if links else {})

    def list_pulls(self, api, name):
        def matches_query(pull):
            source = pull["head"]["repo"]
            head = f"{source['owner']['login']}:{pull['head']['ref']}"
            in_state = self.query.get("state", "open") in ("all", pull["state"])
            return in_state and self.query.get("head", head) == head

        self.send_page(
            [p for p in api.pulls if p["base"]["repo"]["full_name"] == name and matches_query(p)]
        )

    def get_pull(self, api, name, number):
        pulls = (p for p in api.pulls if p["base"]["repo"]["full_name"] == name)
        self.send_reply(200, next(p for p in pulls if p["number"] == int(number)))

    def list_comments(self, api, name, number):
        self.send_page([c for c in api.comments if c["issue"] == (name, int(number))])

    def write_comment(self, api, name, number):
        body = json.loads(self.body)["body"]
        if len(body) > 65_536:
            error = {"field": "body", "message": "body is too long (maximum is 65536 characters)"}
            return self.send_reply(422, {"message": "Validation Failed", "errors": [error]})
        if self.command == "POST":
            return self.send_reply(201, api.add_comment(self.login, body, (name, int(number))))
        comment = next(c for c in api.comments if c["id"] == int(number))
        comment["body"] = body
        return self.send_reply(200, comment)

    def list_artifacts(self, api, name, run):
        self.send_page([a for a in reversed(api.artifacts) if a["run"] == int(run)], "artifacts")

    def redirect_download(self, api, name, blob):
        self.send_reply(302, b"", {"location": f"{api.url}/storage/{blob}"})

    def get_user(self, api):
        self.send_reply(200, {"login": self.login})


_REPO = r"/repos/([^/]+/[^/]+)"
_ROUTES = {
    "GET /user": (None, _Handler.get_user),
    rf"GET {_REPO}/pulls": ("pull-requests", _Handler.list_pulls),
    rf"GET {_REPO}/pulls/(\d+)": ("pull-requests", _Handler.get_pull),
    rf"GET {_REPO}/issues/(\d+)/comments": ("pull-requests", _Handler.list_comments),
    rf"POST {_REPO}/issues/(\d+)/comments": ("pull-requests", _Handler.write_comment),
    rf"PATCH {_REPO}/issues/comments/(\d+)": ("pull-requests", _Handler.write_comment),
    rf"GET {_REPO}/actions/runs/(\d+)/artifacts": ("actions", _Handler.list_artifacts),
    rf"GET {_REPO}/actions/artifacts/(\d+)/zip": ("actions", _Handler.redirect_download),
    rf"GET {_REPO}/zipball/(\w+)": ("contents", _Handler.redirect_download),
}
