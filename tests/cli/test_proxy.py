"""The nginx configuration in docs/server.md, run as it stands, on loopback."""

import http.client
import os
import re
import shutil
import socket
import ssl
import subprocess
import time
from pathlib import Path
from urllib.parse import urlencode

import pytest

from tests.support.server import Server
from tests.support.team import PASSWORD

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
GUIDE = Path(__file__).parents[2] / "docs/server.md"
CAN_RUN = NGINX and shutil.which("openssl")
pytestmark = pytest.mark.skipif(not CAN_RUN and not os.environ.get("CI"), reason="needs nginx and openssl")


def configuration(folder, port, duck):
    block = re.search("```nginx\n(.*?)```", GUIDE.read_text("utf-8"), re.S)[1]
    block = block.replace("listen 443", f"listen 127.0.0.1:{port}").replace("http://127.0.0.1:8000", duck.url)
    paths = "".join(
        f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    http_block = f"access_log off; {paths} {block.replace('/etc/ssl/duck', str(folder))}"
    return f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ {http_block} }}"


@pytest.fixture
def request_through_nginx(store, team, tmp_path):
    assert CAN_RUN, "CI needs nginx and openssl"
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=duck -addext subjectAltName=IP:127.0.0.1"
    files = ["-keyout", "privkey.pem", "-out", "fullchain.pem"]
    subprocess.run([*certify.split(), *files], cwd=tmp_path, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    trust = ssl.create_default_context(cafile=tmp_path / "fullchain.pem")

    def request(path, form=None, source="127.0.0.1", **headers):
        connection = http.client.HTTPSConnection("127.0.0.1", port, context=trust, source_address=(source, 0))
        site = {"Host": "duck.example.org", "Origin": "https://duck.example.org"}
        headers = {**site, "Content-Type": "application/x-www-form-urlencoded", **headers}
        connection.request("POST" if form else "GET", path, form and urlencode(form), headers)
        with connection.getresponse() as response:
            response.read()
        connection.close()
        return response

    with Server(store.folder, arguments=["--proxy", "127.0.0.1"]) as duck:
        (tmp_path / "nginx.conf").write_text(configuration(tmp_path, port, duck))
        with subprocess.Popen([NGINX, "-e", "stderr", "-c", tmp_path / "nginx.conf"]) as nginx:
            while not (tmp_path / "pid").exists():
                assert nginx.poll() is None
                time.sleep(0.02)
            yield request
            nginx.terminate()


def test_signing_in_over_tls(request_through_nginx):
    request, form = request_through_nginx, {"name": "Avi", "password": PASSWORD}
    assert request("/projects/default/").getheader("Location").startswith("/sign-in")
    cookie = request("/sign-in", form).getheader("Set-Cookie")
    assert "Secure" in cookie
    redirect = request("/projects/default", Cookie=cookie.partition(";")[0])
    assert redirect.getheader("Location") == "https://duck.example.org/projects/default/"

    wrong = {**form, "password": "a guess"}
    claims = [{"X-Forwarded-For": f"127.0.1.{number}"} for number in range(6)]
    assert [request("/sign-in", wrong, **claim).status for claim in claims][-1] == 429
    assert request("/sign-in", form, source="127.0.0.2").status == 303
