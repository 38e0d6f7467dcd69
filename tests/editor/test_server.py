"""The editor's server, as any program on this computer meets it."""

import http.client
import json
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from inklay.editor.app import MAX_UPLOAD_BYTES
from inklay.jobs import DEMO_NOTE


def call(port, path, body=None, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request("GET" if body is None else "POST", path, body, named)
    response = connection.getresponse()
    response.data = response.read()
    connection.close()
    return response


@pytest.fixture
def ask(server):
    access = server.access
    cookie = {"cookie": f"{access.cookie}={access.token}"}
    return lambda path, body=None, **headers: call(access.port, path, body, **cookie | headers)


@pytest.mark.parametrize(
    "path", ["/", "/?token=wrong", "/?token=%C3%A9", "/static/main.js", "/api/given"]
)
def test_nothing_is_served_without_the_token(server, path):
    response = call(server.access.port, path)
    assert (response.status, response.getheader("set-cookie")) == (403, None)


def test_the_token_sets_a_cookie_that_stands_for_it(server):
    page = call(server.access.port, f"/?token={server.access.token}")
    cookie, *flags = page.getheader("set-cookie").split("; ")
    assert {"HttpOnly", "SameSite=Strict"} <= set(flags)
    assert "default-src 'none'" in page.getheader("content-security-policy")
    assert call(server.access.port, "/api/given", cookie=cookie).data == DEMO_NOTE.read_bytes()


@pytest.mark.parametrize(
    "header",
    [
        {"host": "notes.test"},
        {"origin": "http://notes.test"},
        {"origin": "null"},
        {"sec_fetch_site": "same-site"},
    ],
)
def test_another_site_is_refused_even_with_the_cookie(ask, header):
    assert ask("/api/start").status == 200
    assert ask("/api/start", **header).status == 403


@pytest.mark.parametrize(
    "path", ["/static/../app.py", "/static/..%2Fapp.py", "/docs", "/openapi.json"]
)
def test_only_the_page_s_own_files_are_served(ask, path):
    assert ask(path).status == 404


def test_an_upload_over_the_limit_is_refused_unread(ask):
    response = ask("/api/notes", b"", content_length=str(MAX_UPLOAD_BYTES + 1))
    assert (response.status, b"200 MB" in response.data) == (413, True)


@pytest.mark.parametrize(
    ("data", "said"),
    [(b"", "empty"), (b"plain words", "not a picture"), (DEMO_NOTE.read_bytes()[:9000], "cut off")],
    ids=["empty", "text", "half"],
)
def test_a_bad_upload_is_named_with_its_cause(ask, data, said):
    response = ask("/api/notes?name=some/folder/bad.jpg", data)
    detail = json.loads(response.data)["detail"]
    assert (response.status, detail.startswith("bad.jpg: "), said in detail) == (422, True, True)


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b'{"edit": {"type": "Merge", "elements": [-1]}}',
        b'{"plan": {"format": "inklay-plan", "version": 1}}',
        b'{"plan": {"format": "inklay-plan", "version": 1, "width": 9, "height": 9, '
        b'"elements": []}}',
    ],
)
def test_a_request_that_makes_no_sense_gets_a_message(ask, body):
    key = json.loads(ask("/api/notes", DEMO_NOTE.read_bytes()).data)["key"]
    assert ask(f"/api/notes/{key}/0/view", body).status == 422
    assert ask(f"/api/notes/{key}/1/view", b"{}").status == 422
    assert ask("/api/notes/unknown/0/view", b"{}").status == 410


def test_the_command_prints_its_address_first_and_stops_quietly(tmp_path):
    command = [sys.executable, "-m", "inklay", "edit", "--port", "0", "--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, text=True, **pipes) as process:
        try:
            address = urlsplit(process.stdout.readline().strip())
            assert address.hostname == "127.0.0.1"
            assert call(address.port, f"/?{address.query}").status == 200
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=30)[1]
    assert (process.returncode, list(tmp_path.iterdir())) == (130, [])


def test_a_missing_note_or_a_taken_port_is_one_line(run_inklay, server, tmp_path):
    missing = run_inklay("edit", tmp_path / "missing.png", "--no-browser")
    assert (missing.returncode, missing.stdout, missing.stderr.count("\n")) == (3, "", 1)
    taken = run_inklay("edit", "--port", server.access.port, "--no-browser")
    assert (taken.returncode, "--port" in taken.stderr) == (2, True)
