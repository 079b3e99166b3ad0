"""The ways to sign in to Azure Storage and Google Cloud Storage."""

import base64
import json
from pathlib import Path
from urllib.parse import parse_qs

import pytest
from gateway import refusal, yarndiag

from yarnlab.groups.s3 import ACCOUNT, ACCOUNT_KEY, AZURE_SERVER, BUCKET, DUMP, PRIVATE_KEY, sas_token

AZURE_DUMP = f"abfs://logs@{ACCOUNT}.dfs.core.windows.net/{DUMP}"
ABFS = {"fs.azure.abfs.endpoint": AZURE_SERVER}
EMAIL = "reader@example.com"


@pytest.fixture(scope="module")
def logs():
    return yarndiag("cat", BUCKET / DUMP)


def test_a_connection_string_opens_the_account(core_site, logs):
    connection = f"AccountName={ACCOUNT};AccountKey={ACCOUNT_KEY};BlobEndpoint=https://{AZURE_SERVER}/{ACCOUNT}/;"
    assert yarndiag("cat", AZURE_DUMP, **core_site({}), AZURE_STORAGE_CONNECTION_STRING=connection) == logs


def test_a_fixed_sas_token_opens_the_account(core_site, logs):
    settings = {"fs.azure.account.auth.type": "SAS", "fs.azure.sas.fixed.token": f"?{sas_token('rl')}"}
    assert yarndiag("cat", AZURE_DUMP, **core_site(ABFS | settings)) == logs


@pytest.mark.parametrize(
    ("provider", "field"), [("ClientCreds", "client_secret"), ("WorkloadIdentity", "client_assertion")]
)
def test_an_applications_secret_is_exchanged_for_a_token(provider, field, core_site, recorder, logs, tmp_path):
    # Azurite checks a token's claims, but not its signature.
    claims = {"iss": "https://sts.windows.net/lab/", "aud": "https://storage.azure.com", "iat": 0, "nbf": 0}
    parts = (json.dumps(part).encode() for part in ({"alg": "none"}, claims | {"exp": 2**32}, "signature"))
    token = ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)
    recorder.status, recorder.reply = 200, {"access_token": token, "expires_in": 3600}
    (tmp_path / "token").write_text("lab-secret")
    own = {
        "ClientCreds": {"client.endpoint": f"{recorder.url}/lab/oauth2/token", "client.secret": "lab-secret"},
        "WorkloadIdentity": {
            "msi.authority": f"{recorder.url}/",
            "msi.tenant": "lab",
            "token.file": f"{tmp_path}/token",
        },
    }
    settings = {f"fs.azure.account.oauth2.{name}": value for name, value in own[provider].items()} | {
        "fs.azure.account.auth.type": "OAuth",
        "fs.azure.account.oauth.provider.type": f"org.apache.hadoop.fs.azurebfs.oauth2.{provider}TokenProvider",
        "fs.azure.account.oauth2.client.id": "reader",
    }
    assert yarndiag("cat", AZURE_DUMP, **core_site(ABFS | settings)) == logs
    ((path, _, body),) = recorder.requests
    assert path == "/lab/oauth2/v2.0/token"
    assert (parse_qs(body)["client_id"], parse_qs(body)[field]) == (["reader"], ["lab-secret"])


@pytest.mark.parametrize(
    ("variables", "shown"),
    [
        ({"AZURE_STORAGE_SAS_TOKEN": sas_token("rl").replace("sig=", "sig=mistyped")}, "denies access"),
        # With OAuth on, Azurite answers a wrong key with the status 400.
        ({"AZURE_STORAGE_SAS_TOKEN": None, "AZURE_STORAGE_KEY": "mistyped"}, "InvalidAuthenticationInfo"),
        ({"AZURE_STORAGE_SERVICE_ENDPOINT": "https://127.0.0.3:10001"}, "127.0.0.3:10001"),
    ],
    ids=["token", "key", "port"],
)
def test_a_failure_on_azure_gives_advice_and_no_secret(variables, shown):
    message = refusal(AZURE_DUMP, **variables)
    assert shown in message
    assert "AZURE_STORAGE_" in message
    assert "mistyped" not in message
    assert "sig=" not in message


@pytest.mark.parametrize("source", ["key file", "settings", "variable"])
def test_a_service_account_signs_the_requests_to_google(source, core_site, recorder, tmp_path):
    private_key, file = Path(PRIVATE_KEY).read_text(), tmp_path / "key.json"
    key = {"type": "service_account", "client_email": EMAIL, "private_key_id": "1", "private_key": private_key}
    file.write_text(json.dumps(key))
    settings = {
        "key file": {"json.keyfile": str(file)},
        "settings": {"email": EMAIL, "private.key.id": "1", "private.key": private_key.replace("\n", "\\n")},
        "variable": {},
    }[source]
    settings = {f"google.cloud.auth.service.account.{name}": value for name, value in settings.items()}
    variables = core_site(settings | {"fs.gs.storage.root.url": recorder.url})
    variables["GOOGLE_APPLICATION_CREDENTIALS"] = file if source == "variable" else None
    assert "denies access" in refusal("gs://logs/run", **variables)
    claims = recorder.requests[0][1]["Authorization"].split(".")[1]
    assert json.loads(base64.urlsafe_b64decode(f"{claims}=="))["iss"] == EMAIL
