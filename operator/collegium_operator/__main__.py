"""The operator's process."""

import argparse
import logging
import sys
from pathlib import Path

import kopf
from kubernetes.client import ApiClient
from kubernetes.config import load_incluster_config
from prometheus_client import start_http_server

from collegium.api.base import CollegiumError
from collegium.client import Archive
from collegium.documents import read_documents
from collegium.tokens import Claims, renewing
from collegium_operator.access import signing_key
from collegium_operator.api_server import ApiServer
from collegium_operator.controller import Controller
from collegium_operator.settings import Settings
from collegium_operator.watches import kopf_settings, registry


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m collegium_operator", description=__doc__)
    parser.add_argument("--settings", type=Path, required=True, help="the YAML file that the chart renders")
    parser.add_argument("--metrics-port", type=int, default=8080)
    parser.add_argument("--health-port", type=int, default=8081)
    arguments = parser.parse_args()
    kopf.configure(log_format=kopf.LogFormat.JSON)
    for chatty in (
        "aiohttp.access",
        "httpx2",
        "kopf.objects",
        "kopf.activities",
        "kopf._core.engines.activities",
    ):
        logging.getLogger(chatty).setLevel(logging.WARNING)

    settings = Settings.parse(read_documents(arguments.settings)[0], str(arguments.settings))
    load_incluster_config()
    api = ApiServer(ApiClient())
    key = signing_key(api, settings)
    url, token = settings.url(settings.archive), renewing(Claims(role="operator"), key)
    controller = Controller(api, Archive(url, token), Archive(url, token), settings, key)

    start_http_server(arguments.metrics_port)
    controller.start()
    # Kopf ends the process when a watch fails for good, so a live process has live watches.
    kopf.run(
        registry=registry(controller),
        settings=kopf_settings(),
        standalone=True,
        clusterwide=not settings.namespaces,
        namespaces=settings.namespaces,
        liveness_endpoint=f"http://0.0.0.0:{arguments.health_port}/healthz",
    )


if __name__ == "__main__":
    try:
        main()
    except CollegiumError as error:
        sys.exit(str(error))
