import hashlib
import http.server
import ssl
import threading

import pytest
import trustme

from grnflow.errors import UserError
from grnflow.recipe.document import Document
from grnflow.recipe.files import File, sha256_of
from grnflow.recipe.load import validate
from grnflow.recipe.lock import locked

CONTENT = b"A11\nA21\n"


@pytest.fixture
def server(tmp_path, monkeypatch):
    """An https server on loopback: its address, and the requests that it got."""
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(200 if self.path == "/genes.txt" else 404)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write(CONTENT)

    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "authority.pem"))
    monkeypatch.setenv("GRNFLOW_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.socket = tls.wrap_socket(httpd.socket, server_side=True)
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        yield f"https://127.0.0.1:{httpd.server_port}", requests
        httpd.shutdown()


def test_a_url_is_fetched_once_and_again_if_the_copy_is_damaged(server):
    address, requests = server
    where = {"url": f"{address}/genes.txt", "sha256": hashlib.sha256(CONTENT).hexdigest()}
    assert File(**where).local.read_bytes() == File(**where).local.read_bytes() == CONTENT
    assert len(requests) == 1
    File(**where).local.write_text("damaged")
    assert File(**where).local.read_bytes() == CONTENT


@pytest.mark.parametrize(("name", "cause"), [("genes.txt", "SHA256 hash"), ("gone.txt", "404")])
def test_a_wrong_or_missing_download_is_refused(server, name, cause):
    with pytest.raises(UserError, match=cause):
        _ = File(url=f"{server[0]}/{name}", sha256="0" * 64).local


def test_a_file_in_a_mapping_is_found_and_locked(tmp_path):
    class Shelf(Document):
        files: dict[str, File]

    (tmp_path / "a.txt").write_text("a")
    shelf = validate(Shelf, {"files": {"first": "a.txt"}}, tmp_path)
    assert [key for key, _ in shelf.find(File)] == [("files", "first")]
    assert locked(shelf, tmp_path)["files"]["first"]["sha256"] == sha256_of(tmp_path / "a.txt")
