"""A real MinIO server, for as long as the tests run."""

import os
import shutil
import subprocess
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory
from uuid import uuid4

import boto3
import httpx2
import pytest

from tests.support.workspace import eventually, free_port

CREDENTIALS = {"AWS_ACCESS_KEY_ID": "collegium", "AWS_SECRET_ACCESS_KEY": "a-secret-that-only-tests-have"}


class Minio:
    def __init__(self, endpoint):
        self.endpoint = endpoint
        self.environment = CREDENTIALS | {"AWS_ENDPOINT_URL": endpoint, "AWS_DEFAULT_REGION": "us-east-1"}
        key, secret = CREDENTIALS.values()
        self.s3 = boto3.client(
            "s3", "us-east-1", endpoint_url=endpoint, aws_access_key_id=key, aws_secret_access_key=secret
        )

    def empty_bucket(self):
        """Gives its URL, with a prefix."""
        name = uuid4().hex
        self.s3.create_bucket(Bucket=name)
        return f"s3://{name}/archive"

    def contents(self, url):
        bucket = url.split("/")[2]
        keys = [one["Key"] for one in self.s3.list_objects_v2(Bucket=bucket).get("Contents", [])]
        return [self.s3.get_object(Bucket=bucket, Key=key)["Body"].read() for key in keys]

    def is_ready(self):
        with suppress(httpx2.TransportError):
            return httpx2.get(f"{self.endpoint}/minio/health/cluster", trust_env=False).is_success
        return False


@contextmanager
def server(host="127.0.0.1", port=None):
    if not shutil.which("minio"):
        pytest.exit("MinIO is not installed: there is no `minio` on the PATH.", returncode=1)
    address = f"{host}:{port or free_port()}"
    user, password = CREDENTIALS.values()
    settings = {
        "MINIO_ROOT_USER": user,
        "MINIO_ROOT_PASSWORD": password,
        "MINIO_BROWSER": "off",
        "MINIO_UPDATE": "off",
    }
    with TemporaryDirectory() as folder:
        command = ["minio", "server", "--quiet", f"--address={address}", f"{folder}/data"]
        environment = os.environ | settings | {"HOME": folder}
        with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
            try:
                minio = Minio(f"http://{address}")
                eventually(minio.is_ready)
                yield minio
            finally:
                process.kill()
