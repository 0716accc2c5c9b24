"""Blobs in an S3 bucket. The endpoint, the region and the credentials come from AWS's usual variables."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, Self
from urllib.parse import urlsplit

from collegium.api.base import CollegiumError
from collegium.extras import require_extra
from collegium_archive.stores.blob_files import BlobFiles, digest_named, digest_of, name_of

UPLOADS_AT_ONCE = 8


@dataclass(frozen=True)
class BlobBucket(BlobFiles):
    bucket: str
    prefix: str

    @classmethod
    def at(cls, url: str, staging: Path) -> Self:
        """It asks the server, so that a wrong name or key shows at the start."""
        scheme, bucket, path, _, _ = urlsplit(url)
        if scheme != "s3" or not bucket:
            raise CollegiumError("--blobs must be like s3://bucket or s3://bucket/prefix.")
        require_extra("boto3", "shared", "--blobs")
        blobs = cls(staging, bucket, f"{path.strip('/')}/".lstrip("/"))
        try:
            next(blobs.digests(), None)
        except OSError as error:
            raise CollegiumError(
                f"{error}. Check that the bucket exists, and AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID and "
                "AWS_SECRET_ACCESS_KEY."
            ) from None
        return blobs

    def put_all(self, contents: list[bytes]) -> None:
        with self._s3() as s3, ThreadPoolExecutor(UPLOADS_AT_ONCE) as threads:
            uploads = [
                threads.submit(s3.put_object, Body=one, **self._at(digest_of(one))) for one in contents
            ]
            for upload in uploads:
                upload.result()

    def take(self, file: Path, digest: str) -> None:
        with self._s3() as s3:
            s3.upload_file(str(file), **self._at(digest))

    def get(self, digest: str) -> bytes:
        with self._s3():
            return super().get(digest)

    def open(self, digest: str) -> BinaryIO:
        with self._s3() as s3:
            body: BinaryIO = s3.get_object(**self._at(digest))["Body"]
        return body

    def size(self, digest: str) -> int:
        with self._s3() as s3:
            return int(s3.head_object(**self._at(digest))["ContentLength"])

    def digests(self) -> Iterator[str]:
        with self._s3() as s3:
            for page in s3.get_paginator("list_objects_v2").paginate(Bucket=self.bucket, Prefix=self.prefix):
                names = (listed["Key"].removeprefix(self.prefix) for listed in page.get("Contents", ()))
                yield from (digest_named(name) for name in names if name_of(digest_named(name)) == name)

    def delete(self, digests: list[str]) -> None:
        if not digests:
            return
        objects = [{"Key": self._at(digest)["Key"]} for digest in digests]
        with self._s3() as s3:
            answer = s3.delete_objects(Bucket=self.bucket, Delete={"Objects": objects, "Quiet": True})
        if errors := answer.get("Errors"):
            raise OSError(f"The bucket {self.bucket} did not delete a blob: {errors[0]['Message']}")

    def _at(self, digest: str) -> dict[str, str]:
        return {"Bucket": self.bucket, "Key": self.prefix + name_of(digest)}

    @contextmanager
    def _s3(self) -> Iterator[Any]:
        from boto3.exceptions import Boto3Error
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            yield _client()
        except (Boto3Error, BotoCoreError, ClientError) as error:
            is_missing = isinstance(error, ClientError) and error.response["Error"]["Code"] in (
                "404",
                "NoSuchKey",
            )
            kind = FileNotFoundError if is_missing else OSError
            raise kind(f"The bucket {self.bucket} failed: {error}") from None


@cache
def _client() -> Any:
    import boto3
    from botocore.config import Config

    # Some reads are made on the event loop, so a server that is away must fail them soon.
    patience = Config(connect_timeout=2, read_timeout=20, retries={"total_max_attempts": 2})
    return boto3.client("s3", config=patience)
