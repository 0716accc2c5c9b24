"""Serves the gateway."""

import os

from collegium import serving
from collegium.api.base import CollegiumError
from collegium.providers import Providers
from collegium_gateway.app import create_app


def main() -> None:
    flags = serving.parser(__doc__).parse_args()
    archive_url = os.environ.get("COLLEGIUM_ARCHIVE_URL")
    if not archive_url:
        raise CollegiumError("COLLEGIUM_ARCHIVE_URL must hold the archive's address.")
    serving.serve(create_app(Providers.read(flags.providers), archive_url, serving.signing_key()), flags)


if __name__ == "__main__":
    serving.run(main)
