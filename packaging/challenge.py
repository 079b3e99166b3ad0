"""Prints what a yarndiag with no ticket says when a ResourceManager on loopback asks for one."""

import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path


class Challenge(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response_only(401)
        self.send_header("WWW-Authenticate", "Negotiate")
        self.end_headers()


with HTTPServer(("127.0.0.1", 0), Challenge) as server, tempfile.TemporaryDirectory() as folder:
    threading.Thread(target=server.serve_forever, daemon=True).start()
    Path(folder, "yarn-site.xml").write_text(
        f"""<configuration>
          <property name="yarn.resourcemanager.webapp.address" value="127.0.0.1:{server.server_port}"/>
          <property name="yarn.nodemanager.remote-app-log-dir" value="{folder}"/>
        </configuration>"""
    )
    environment = {"HADOOP_CONF_DIR": folder, "KRB5CCNAME": f"FILE:{folder}/none", "KRB5_CONFIG": "/dev/null"}
    command = [*sys.argv[1:], "application_1700000000000_0007"]
    subprocess.run(command, env=environment, stderr=subprocess.STDOUT, check=False)
    server.shutdown()
