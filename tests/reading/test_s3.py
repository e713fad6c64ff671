"""Objects behind a real S3 API: SeaweedFS, on loopback."""

import contextlib
import json

import boto3
import pytest
from botocore.config import Config
from botocore.exceptions import ClientError

from tests.processes import free_ports, wait_until, web_server

KEY, SECRET = "key-of-the-test-bucket", "secret-of-the-test-bucket"
OBJECTS = {
    "sales/year=2023/part 0.csv": "site,units\na,1\nb,2\n",
    "sales/year=2024/part 0.csv": "site,units\nc,4\nd,8\n",
    "sales/_SUCCESS": "",
    "sales-old/part.csv": "site,units\ne,16\nf,32\n",
}


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bucket")
    identity = {"name": "test", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    servers = ("master", "volume", "filer", "s3", "admin")
    flags = [f"{server}.port{suffix}" for server in servers for suffix in ("", ".grpc")]
    ports = dict(zip(flags, free_ports(len(flags)), strict=True))
    command = ["weed", "mini", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", f"-s3.config={folder}/s3.json"]
    command += ["-admin.ui=false", "-webdav=false", "-s3.port.iceberg=0", "-master.telemetry=false"]
    url = f"http://127.0.0.1:{ports['s3.port']}"
    with web_server(
        *command, *(f"-{flag}={port}" for flag, port in ports.items()), url=f"{url}/status", log=folder / "log"
    ):
        client = boto3.Session(KEY, SECRET, region_name="us-east-1").client(
            "s3", endpoint_url=url, config=Config(proxies={})
        )

        def has_bucket():
            """The S3 port answers a moment before the filer behind it does."""
            with contextlib.suppress(ClientError):
                return client.create_bucket(Bucket="lake")

        wait_until(has_bucket, "the bucket")
        for key, text in OBJECTS.items():
            client.put_object(Bucket="lake", Key=key, Body=text.encode())
        yield url


@pytest.fixture(autouse=True)
def credentials(sonde, endpoint):
    sonde.env |= {"AWS_ENDPOINT_URL": endpoint, "AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": SECRET}


@pytest.mark.parametrize("path", ["sales", "sales/", "sales/*/*.csv", "sales/**"])
def test_a_folder_or_glob_of_objects_is_one_table(sonde, path):
    table = sonde.table(f"s3://lake/{path}")
    assert (table.values("units"), table.values("year")) == ([1, 2, 4, 8], [2023, 2023, 2024, 2024])


def test_one_object_is_read_alone(sonde):
    assert sonde.table("s3://lake/sales/year=2024/part 0.csv").values("units") == [4, 8]


def test_a_path_with_no_objects_is_named(sonde):
    assert "s3://lake/absent" in sonde.refusal("s3://lake/absent")


def test_a_wrong_key_is_refused_and_not_printed(sonde):
    sonde.env["AWS_SECRET_ACCESS_KEY"] = "sesame"
    message = sonde.refusal("s3://lake/sales/")
    assert "403" in message
    assert "sesame" not in message
