"""Serves the archive of one state folder."""

import warnings
from contextlib import closing
from pathlib import Path

from pydantic.warnings import UnsupportedFieldAttributeWarning

from collegium import serving
from collegium.providers import Providers
from collegium_archive.app import create_app
from collegium_archive.papers.arxiv_search import API
from collegium_archive.service import ArchiveService


def main() -> None:
    # FastAPI silences this about its own aliases, but not for a model whose schema is built at first use.
    warnings.filterwarnings("ignore", category=UnsupportedFieldAttributeWarning)
    parser = serving.parser(__doc__)
    parser.add_argument("--state", type=Path, required=True)
    parser.add_argument("--qdrant-url", help="a Qdrant server, instead of the embedded engine")
    parser.add_argument("--arxiv", nargs="?", const=API, metavar="URL", help="let labs search arXiv")
    parser.add_argument("--without-login", action="store_true", help="for loopback: no token means the owner")
    flags = parser.parse_args()
    key = serving.signing_key()
    providers = Providers.read(flags.providers)
    archive = ArchiveService(flags.state, providers, qdrant_url=flags.qdrant_url, arxiv_url=flags.arxiv)
    with closing(archive):
        app = create_app(archive, key, without_login=flags.without_login)
        serving.serve(app, flags, archive.signals.close)


if __name__ == "__main__":
    serving.run(main)
