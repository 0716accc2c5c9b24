"""A campaign's repository, for `git clone`. Each call opens its own copy, and may run on any thread."""

from io import BytesIO
from pathlib import Path

from dulwich.bundle import create_bundle_from_repo, write_bundle
from dulwich.protocol import ReceivableProtocol
from dulwich.repo import Repo
from dulwich.server import DictBackend, UploadPackHandler


def upload_pack(path: Path, request: bytes | None) -> bytes:
    """One exchange of Git's smart HTTP protocol. Without a request, the list of branches that begins it."""
    answer = BytesIO()
    with Repo(path, bare=True) as repository:
        protocol = ReceivableProtocol(BytesIO(request or b"").read, answer.write)
        if request is None:
            protocol.write_pkt_line(b"# service=git-upload-pack\n")
            protocol.write_pkt_line(None)
        backend = DictBackend({"/": repository})  # type: ignore[arg-type, dict-item, unused-ignore]
        UploadPackHandler(
            backend, ["/"], protocol, stateless_rpc=True, advertise_refs=request is None
        ).handle()
    return answer.getvalue()


def bundle(path: Path) -> bytes:
    """The whole repository as one file."""
    written = BytesIO()
    with Repo(path, bare=True) as repository:
        write_bundle(written, create_bundle_from_repo(repository))
    return written.getvalue()
