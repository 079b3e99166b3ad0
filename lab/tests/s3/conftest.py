import json
import os
import ssl
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from gateway import configuration

from yarnlab.groups.s3 import AZURE_SERVER, CERTIFICATE, PRIVATE_KEY


@pytest.fixture
def core_site(tmp_path):
    """Makes the environment of a gateway that has these settings, and none of the clouds' variables."""

    def environment(settings):
        unset = {name: None for name in os.environ if name.startswith(("AWS_", "AZURE_", "STORAGE_"))}
        escaped = {name: value.replace("&", "&amp;") for name, value in settings.items()}
        return unset | {"HADOOP_CONF_DIR": configuration(tmp_path / "conf", "core-site.xml", escaped)}

    return environment


@pytest.fixture
def recorder():
    """An HTTPS server that keeps its `requests`, and answers each with its `status` and its JSON `reply`."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.requests.append((self.path, self.headers, body.decode()))
            reply = json.dumps(server.reply).encode()
            self.send_response(server.status)
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

        do_GET = do_HEAD = do_POST = answer

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(CERTIFICATE, PRIVATE_KEY)
    with HTTPServer((AZURE_SERVER.split(":")[0], 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.requests, server.status, server.reply = [], 403, {}
        server.url = "https://{}:{}".format(*server.server_address)
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield server
        server.shutdown()
