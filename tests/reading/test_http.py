"""Files at a URL, from a listener on loopback."""

import base64
import gzip
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.manifests import dataset, secret

TABLE = b"site,units\nnorth,1\nsouth,5\n"
ACCEPTED = ["Bearer sesame", "Basic " + base64.b64encode(b"ann:sesame").decode()]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        match self.path.split("?")[0]:
            case "/sites.csv":
                self.answer(200, TABLE)
            case "/download":
                self.answer(200, gzip.compress(TABLE))
            case "/moved":
                self.answer(302, Location="/sites.csv")
            case "/loop":
                self.answer(302, Location="/loop")
            case "/cut.csv":
                self.answer(200, TABLE, **{"Content-Length": "1000"})
            case "/private.csv":
                self.answer(*(200, TABLE) if self.headers["Authorization"] in ACCEPTED else (401,))
            case _:
                self.answer(404)

    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in ({"Content-Length": str(len(body))} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture(scope="module")
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("path", ["sites.csv?v=2", "download", "moved"])
def test_a_url_is_read_like_a_file(sonde, site, path):
    assert sonde.table(f"{site}/{path}").values("units") == [1, 5]


@pytest.mark.parametrize(
    ("path", "cause"), [("absent.csv", "404"), ("private.csv", "401"), ("loop", "redirect"), ("cut.csv", "body")]
)
def test_a_failed_download_gives_its_cause_but_not_its_signature(sonde, site, path, cause):
    message = sonde.refusal(f"{site}/{path}?signature=sesame")
    assert cause in message
    assert "sesame" not in message


@pytest.mark.parametrize(
    "keys",
    [{"token": "sesame\n"}, {"AUTHORIZATION": "Bearer sesame"}, {"username": "ann", "password": "sesame"}],
    ids=lambda keys: next(iter(keys)),
)
def test_a_secret_opens_a_url_and_stays_out_of_the_report(sonde, site, keys):
    source = {"url": f"{site}/private.csv", "secretRef": {"name": "keys"}}
    report = sonde.run_manifest(secret("keys", keys), dataset("sites", source))
    assert report.mentions("units")
    assert not report.mentions("sesame")
