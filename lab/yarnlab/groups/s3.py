"""SeaweedFS as an S3 server that asks for keys. Its bucket `logs` holds the history, a dump and many small logs."""

import json
import os
import urllib.error
import urllib.parse
import urllib.request
from functools import partial
from pathlib import Path

from ..daemons import Daemons
from . import LOGS
from .history import HISTORY, TESTDATA

ENDPOINT = "http://127.0.0.1:8333"
FILER = "http://127.0.0.1:8888"
ACCESS_KEY, SECRET_KEY = "lab-access-key", "lab-secret-key"
# The bucket's content, as local files.
BUCKET = HISTORY.parent
# S3 lists 1000 keys at a time.
MANY = 1100


def start() -> dict[str, str]:
    # These keys can't write, so whatever works with them only reads.
    reader = {"name": "reader", "credentials": [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}]}
    Path("/srv/s3.json").write_text(json.dumps({"identities": [reader | {"actions": ["Read", "List"]}]}))
    Path("/srv/weed").mkdir()
    daemons = Daemons(LOGS, dict(os.environ))
    options = ["-dir=/srv/weed", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"]
    options += ["-master.volumeSizeLimitMB=64", "-volume.max=20", "-volume.minFreeSpace=0"]
    daemons.start("weed", "/opt/seaweedfs/bin/weed", "server", *options, "-s3", "-s3.config=/srv/s3.json")
    daemons.await_line("weed", "Start Seaweed S3 API Server")

    files = {"dumps/orders daily+1.txt": (TESTDATA / "example/yarn-logs.txt").read_bytes()}
    for n in range(1, MANY + 1):
        log = f"many/application_1700000000000_{n:04}/container_1700000000000_{n:04}_01_000001/stderr"
        files[log] = f'Exception in thread "main" java.lang.IllegalStateException: no batch {n}\n'.encode()
    for key, content in files.items():
        (BUCKET / key).parent.mkdir(parents=True)
        (BUCKET / key).write_bytes(content)
    keys = [file.relative_to(BUCKET) for file in BUCKET.rglob("*") if file.is_file()]
    for each in keys:
        daemons.await_that(f"the server takes {each}", partial(upload, each))
    # This user has no Hadoop.
    del os.environ["HADOOP_CONF_DIR"]
    return {
        "AWS_ENDPOINT_URL": ENDPOINT,
        "AWS_ACCESS_KEY_ID": ACCESS_KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
        "AWS_REGION": "us-east-1",
    }


def upload(key: Path) -> bool:
    """False while the server has no volume to write to."""
    url = f"{FILER}/buckets/logs/{urllib.parse.quote(str(key))}"
    headers = {"Content-Type": "application/octet-stream"}
    try:
        urllib.request.urlopen(urllib.request.Request(url, (BUCKET / key).read_bytes(), headers, method="PUT")).close()
    except urllib.error.URLError:
        return False
    return True
