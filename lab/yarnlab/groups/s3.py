"""The object stores: SeaweedFS for S3 and for Google Cloud Storage's XML API, and Azurite for Azure Storage.

Each holds the history, a dump and a Hadoop archive.
"""

import base64
import hmac
import json
import os
import shutil
import ssl
import urllib.error
import urllib.request
from functools import partial
from pathlib import Path
from urllib.parse import quote, urlencode

from ..daemons import Daemons
from . import LOGS
from .history import HISTORY, TESTDATA

# The stores' content, as local files.
BUCKET = HISTORY.parent
DUMP = "dumps/orders daily+1.txt"
ARCHIVED = "archived"

ENDPOINT = "http://127.0.0.1:8333"
FILER = "http://127.0.0.1:8888"
ACCESS_KEY, SECRET_KEY = "lab-access-key", "lab-secret-key"
# SeaweedFS doesn't know Google's tokens, so anyone may read this bucket.
GCS_BUCKET = "dataproc-logs"
# With this bucket in front, the domain is one of the sandbox's hosts.
DOMAIN, HOSTED_BUCKET = "example.com", "worker1"
# S3 lists 1000 keys at a time. Hidden files fill the first page of `many/`, so its applications are on the second.
PAGE, ON_SECOND_PAGE = 1000, 3

# Azurite takes the account from the first part of the host's name, or from the path if it is asked by its address.
ACCOUNT, AZURE_HOST, AZURE_SERVER = "audit", "audit.example.com:10000", "127.0.0.3:10000"
ACCOUNT_KEY = base64.b64encode(b"lab-account-key").decode()
CERTIFICATE, PRIVATE_KEY = "/srv/azurite.pem", "/srv/azurite.key"


def start() -> dict[str, str]:
    daemons = Daemons(LOGS, os.environ | {"AZURITE_ACCOUNTS": f"{ACCOUNT}:{ACCOUNT_KEY}"})
    start_seaweedfs(daemons)
    start_azurite(daemons)
    add_file(DUMP, (TESTDATA / "example/yarn-logs.txt").read_bytes())
    shutil.copytree(TESTDATA / "archived", BUCKET / ARCHIVED, ignore=shutil.ignore_patterns("README.md"))
    daemons.await_line("weed", "Start Seaweed S3 API Server")
    daemons.await_line("azurite", "successfully listens")
    fill_azurite()
    fill_seaweedfs(daemons)
    # This user has no Hadoop.
    del os.environ["HADOOP_CONF_DIR"]
    return {
        "AWS_ENDPOINT_URL": ENDPOINT,
        "AWS_ACCESS_KEY_ID": ACCESS_KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
        "AWS_REGION": "us-east-1",
        "STORAGE_EMULATOR_HOST": ENDPOINT,
        "AZURE_STORAGE_SERVICE_ENDPOINT": f"https://{AZURE_SERVER}/{ACCOUNT}",
        "AZURE_STORAGE_SAS_TOKEN": sas_token("rl"),
        "SSL_CERT_FILE": CERTIFICATE,
    }


def start_seaweedfs(daemons: Daemons) -> None:
    # These keys can't write, so whatever works with them only reads.
    keys = [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}]
    reader = {"name": "reader", "credentials": keys, "actions": ["Read", "List"]}
    anyone = {"name": "anonymous", "actions": [f"Read:{GCS_BUCKET}", f"List:{GCS_BUCKET}"]}
    Path("/srv/s3.json").write_text(json.dumps({"identities": [reader, anyone]}))
    Path("/srv/weed").mkdir()
    options = ["-dir=/srv/weed", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"]
    # The files are kept with their metadata, because a new server takes 15 seconds to make its first volume.
    options += ["-filer.saveToFilerLimit=4000000", "-s3", "-s3.config=/srv/s3.json", f"-s3.domainName={DOMAIN}"]
    daemons.start("weed", "/opt/seaweedfs/bin/weed", "server", *options)


def start_azurite(daemons: Daemons) -> None:
    (name, port), (address, _) = AZURE_HOST.split(":"), AZURE_SERVER.split(":")
    request = ["req", "-config", "/dev/null", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={name}"]
    request += ["-addext", f"subjectAltName=DNS:{name},IP:{address}", "-keyout", PRIVATE_KEY, "-out", CERTIFICATE]
    daemons.finish("certificate", "openssl", *request)
    options = ["--blobHost", address, "--blobPort", port, "--inMemoryPersistence", "--silent"]
    options += ["--cert", CERTIFICATE, "--key", PRIVATE_KEY, "--oauth", "basic"]
    daemons.start("azurite", "/opt/nodejs/bin/node", "/opt/azurite/node_modules/.bin/azurite-blob", *options)


def add_file(key: str, content: bytes) -> None:
    (BUCKET / key).parent.mkdir(parents=True, exist_ok=True)
    (BUCKET / key).write_bytes(content)


def local_files() -> dict[str, bytes]:
    return {str(file.relative_to(BUCKET)): file.read_bytes() for file in BUCKET.rglob("*") if file.is_file()}


def fill_seaweedfs(daemons: Daemons) -> None:
    objects = {f"{GCS_BUCKET}/{key}": content for key, content in local_files().items()}
    objects[f"{HOSTED_BUCKET}/{DUMP}"] = (BUCKET / DUMP).read_bytes()
    for n in range(PAGE):
        add_file(f"many/.{n}.crc", b"crc")
    for n in range(1, ON_SECOND_PAGE + 1):
        log = f"many/application_1700000000000_{n:04}/container_1700000000000_{n:04}_01_000001/stderr"
        add_file(log, f'Exception in thread "main" java.lang.IllegalStateException: no batch {n}\n'.encode())
    objects |= {f"logs/{key}": content for key, content in local_files().items()}
    for key, content in objects.items():
        daemons.await_that(f"the server takes {key}", partial(upload, key, content))


def upload(key: str, content: bytes) -> bool:
    """False while SeaweedFS is not ready to store it."""
    headers = {"Content-Type": "application/octet-stream"}
    request = urllib.request.Request(f"{FILER}/buckets/{quote(key)}", content, headers, method="PUT")
    try:
        urllib.request.urlopen(request).close()
    except urllib.error.URLError:
        return False
    return True


def fill_azurite() -> None:
    trust = ssl.create_default_context(cafile=CERTIFICATE)

    def put(path: str, content: bytes, headers: dict[str, str], query: str = "") -> None:
        url = f"https://{AZURE_HOST}/{quote(path)}?{query}{sas_token('cw')}"
        urllib.request.urlopen(urllib.request.Request(url, content, headers, method="PUT"), context=trust).close()

    put("logs", b"", {}, "restype=container&")
    blob = {"x-ms-blob-type": "BlockBlob", "Content-Type": "application/octet-stream"}
    for key, content in local_files().items():
        put(f"logs/{key}", content, blob)
    # WASB writes a marker for every folder, of which one is empty here.
    (min(HISTORY.glob("carol/logs/*")) / "empty").mkdir()
    for folder in filter(Path.is_dir, BUCKET.rglob("*")):
        put(f"logs/{folder.relative_to(BUCKET)}", b"", blob | {"x-ms-meta-hdi_isfolder": "true"})


def sas_token(permissions: str) -> str:
    """A token for the account's containers and blobs. Its fields are in the order in which they are signed."""
    fields = {"sp": permissions, "ss": "b", "srt": "co", "st": "", "se": "2100-01-01T00:00:00Z", "sip": ""}
    fields |= {"spr": "https", "sv": "2019-12-12"}
    signed = "".join(f"{line}\n" for line in (ACCOUNT, *fields.values()))
    fields["sig"] = base64.b64encode(hmac.digest(base64.b64decode(ACCOUNT_KEY), signed.encode(), "sha256")).decode()
    return urlencode({name: value for name, value in fields.items() if value})
