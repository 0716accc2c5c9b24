"""Serves the archive of one state folder."""

import os
import warnings
from contextlib import closing
from pathlib import Path

from pydantic.warnings import UnsupportedFieldAttributeWarning

from collegium import serving
from collegium.providers import Providers
from collegium.variables import BLOBS_VARIABLE, DATABASE_VARIABLE
from collegium_archive.app import create_app
from collegium_archive.papers.arxiv_search import API
from collegium_archive.service import ArchiveService
from collegium_archive.stores.database import server_url
from collegium_archive.system.settings import ArchiveSettings


def main() -> None:
    # FastAPI silences this about its own aliases, but not for a model whose schema is built at first use.
    warnings.filterwarnings("ignore", category=UnsupportedFieldAttributeWarning)
    parser = serving.parser(__doc__)
    parser.add_argument("--state", type=Path, required=True)
    parser.add_argument("--database", default=os.environ.get(DATABASE_VARIABLE), help="PostgreSQL's URL")
    parser.add_argument("--blobs", default=os.environ.get(BLOBS_VARIABLE), help="an s3:// URL")
    parser.add_argument("--settings", type=Path, help="the default is the state folder's settings.yaml")
    parser.add_argument("--qdrant-url", help="a Qdrant server, instead of the embedded engine")
    parser.add_argument("--arxiv", nargs="?", const=API, metavar="URL", help="let labs search arXiv")
    parser.add_argument("--watch", type=Path, help="another folder whose PDFs GET /update takes in")
    parser.add_argument("--without-login", action="store_true", help="for loopback: no token means the owner")
    parser.add_argument("--without-driver", action="store_true", help="nothing is running its campaigns")
    flags = parser.parse_args()
    key = serving.signing_key()
    providers = Providers.read(flags.providers)
    archive = ArchiveService(
        flags.state,
        providers,
        qdrant_url=flags.qdrant_url,
        arxiv_url=flags.arxiv,
        database_url=server_url(flags.database.strip()) if flags.database else None,
        blobs_url=flags.blobs,
        settings=ArchiveSettings.read(flags.settings or flags.state / "settings.yaml"),
        watched=flags.watch,
        has_driver=not flags.without_driver,
    )
    with closing(archive):
        app = create_app(archive, key, without_login=flags.without_login)
        serving.serve(app, flags, archive.signals.close)


if __name__ == "__main__":
    serving.run(main)
