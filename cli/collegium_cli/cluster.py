"""Reaches a cluster's campaigns and its archive, through the kubeconfig, or else a pod's own credentials."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock

import httpx2
import urllib3
import yaml
from cachetools import TTLCache, cached
from kubernetes.client import ApiClient, Configuration
from kubernetes.config import (
    ConfigException,
    list_kube_config_contexts,
    load_incluster_config,
    load_kube_config,
)

from collegium.api.base import CollegiumError
from collegium.api.campaign import Campaign
from collegium.api.lab import LoginService
from collegium.api.tenancy import KubernetesLogin
from collegium.client import Archive
from collegium.tokens import Claims, renewing
from collegium_operator.access import ACCESS_SECRET, Access, read_signing_key
from collegium_operator.api_server import CAMPAIGNS, CONFIG_MAPS, LABS, SECRETS, ApiError, ApiServer, Object

INSTALLATION_NAMESPACE = "collegium-system"
_SETTINGS_LABELS = "app.kubernetes.io/name=collegium,app.kubernetes.io/component=settings"
TOKEN_SECONDS = 60
"""How long a token is used before the next is asked for."""
_POD_NAMESPACE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
_KINDS = {"Campaign": CAMPAIGNS, "ResearchLab": LABS}


def connect(namespace: str | None) -> tuple[Archive, str]:
    """The archive with an owner's token, and the namespace: the one given, or the current context's."""
    client, namespace = _client(namespace)
    tokens: TTLCache[tuple[()], str] = TTLCache(1, TOKEN_SECONDS)
    if _bearer(client) and (service := _login_service(client, namespace)):
        address = (service.namespace, service.service, service.port)
        door = _archive(client, *address, None)

        def fresh_token() -> str:
            return door.log_in(KubernetesLogin(namespace=namespace, token=_bearer(client))).token
    else:
        access = _access(client, namespace)
        address = (access.namespace, access.service, int(access.port))
        tokens[()] = access.token

        def fresh_token() -> str:
            return _access(client, namespace).token

    return _archive(client, *address, cached(tokens, key=lambda: (), lock=Lock())(fresh_token)), namespace


def _access(client: ApiClient, namespace: str) -> Access:
    with _explained(f"Reading the Secret {namespace}/{ACCESS_SECRET}, which lets you into the archive"):
        secret = ApiServer(client).get(SECRETS, namespace, ACCESS_SECRET)
    if secret is None:
        raise CollegiumError(
            f"The namespace {namespace} has no Secret {ACCESS_SECRET}. The operator makes it where there is "
            "a ResearchLab: apply one, or name another namespace."
        )
    return Access.read(secret)


def _bearer(client: ApiClient) -> str:
    """Empty for a kubeconfig with a client certificate. Ask each time, since a plugin's token expires."""
    header = client.configuration.auth_settings().get("BearerToken", {}).get("value") or ""
    return str(header.partition(" ")[2])


def _login_service(client: ApiClient, namespace: str) -> LoginService | None:
    """From a lab's status, which only the operator writes. So no tenant can have tokens sent elsewhere."""
    with suppress(ApiError):
        for lab in ApiServer(client).list(LABS, namespace):
            if login := lab.get("status", {}).get("login"):
                return LoginService.model_validate(login)
    return None


def administer(namespace: str | None) -> Archive:
    """The archive with the operator's token, for one who may read Secrets where Collegium is installed."""
    client, namespace = _client(namespace or INSTALLATION_NAMESPACE)
    api = ApiServer(client)
    with _explained(
        f"This is for Collegium's administrator, who may read its settings and key in {namespace}"
    ):
        found = api.list(CONFIG_MAPS, namespace, labels=_SETTINGS_LABELS)
        if len(found) != 1:
            raise CollegiumError(
                f"The namespace {namespace} holds {len(found)} installations of Collegium. "
                "For this command, --namespace is the one into which the Helm chart was installed."
            )
        # Not parsed as Settings, so that this command also works on an installation of another version.
        settings = yaml.safe_load(found[0]["data"]["operator.yaml"])
        key = read_signing_key(api, namespace, settings["signingKeySecret"])
    service = settings["archive"]
    return _archive(
        client, namespace, service["name"], service["port"], renewing(Claims(role="operator"), key)
    )


def delete_campaigns(namespace: str, names: Mapping[str, str]) -> None:
    """`names` is by UID, so a later campaign of the same name stays."""
    client, namespace = _client(namespace)
    api = ApiServer(client)
    with _explained(f"The record is purged, but deleting its Campaigns in {namespace} failed"):
        for stored in api.list(CAMPAIGNS, namespace):
            if stored["metadata"]["uid"] in names:
                api.delete(CAMPAIGNS, stored, at_once=True)


def apply(manifests: Sequence[Object], namespace: str | None) -> None:
    """Creates or updates labs and campaigns, as `kubectl apply --server-side` would."""
    client, namespace = _client(namespace)
    for manifest in manifests:
        metadata = manifest["metadata"]
        written = {key: metadata[key] for key in ("name", "labels", "annotations") if metadata.get(key)}
        kind = _KINDS[manifest["kind"]]
        body = {
            "apiVersion": kind.api_version,
            "kind": manifest["kind"],
            "metadata": written | {"namespace": namespace},
            "spec": manifest["spec"],
        }
        with _explained(f"Applying {manifest['kind']} {namespace}/{metadata['name']}"):
            ApiServer(client).apply(kind, body)


def campaigns(namespace: str | None) -> list[Campaign]:
    client, namespace = _client(namespace)
    with _explained(f"Listing the campaigns of {namespace}"):
        stored = ApiServer(client).list(CAMPAIGNS, namespace)
    return [Campaign.parse(one, f"Campaign {one['metadata']['name']}") for one in stored]


def _archive(
    client: ApiClient, namespace: str, service: str, port: int, token: Callable[[], str] | None
) -> Archive:
    proxy = f"/api/v1/namespaces/{namespace}/services/{service}:{port}/proxy"
    http = httpx2.Client(transport=_ThroughApiServer(client))
    return Archive(client.configuration.host.rstrip("/") + proxy, token, http=http)


def _client(namespace: str | None) -> tuple[ApiClient, str]:
    paths = os.environ.get("KUBECONFIG") or "~/.kube/config"
    configuration = Configuration()
    has_kubeconfig = any(Path(path).expanduser().exists() for path in paths.split(os.pathsep))
    if not has_kubeconfig and _POD_NAMESPACE.exists():
        load_incluster_config(client_configuration=configuration)
        return ApiClient(configuration), namespace or _POD_NAMESPACE.read_text().strip()
    try:
        _, context = list_kube_config_contexts(paths)
        load_kube_config(paths, client_configuration=configuration, persist_config=False)
    except (ConfigException, OSError, yaml.YAMLError) as error:
        raise CollegiumError(
            f"The kubeconfig {paths} cannot be used: {error} Set KUBECONFIG to one that kubectl accepts."
        ) from None
    return ApiClient(configuration), namespace or context["context"].get("namespace") or "default"


@contextmanager
def _explained(doing: str) -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        mends = {
            401: "Log in to the cluster again.",
            403: "Ask the namespace's administrator for that right.",
            404: "Check that the namespace exists, and that Collegium's Helm chart is installed.",
            422: "Correct the manifest.",
        }
        mend = mends.get(error.status, "Check that `kubectl get campaigns` works.")
        raise CollegiumError(f"{doing}: {str(error).rstrip('.')}. {mend}") from None


class _ThroughApiServer(httpx2.BaseTransport):
    """Sends by the Kubernetes client's own pool, which knows the kubeconfig's certificates and proxy."""

    def __init__(self, client: ApiClient) -> None:
        self._client = client

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        headers = dict(request.headers) | {"accept-encoding": "identity"}
        if bearer := _bearer(self._client):
            headers["authorization"] = f"Bearer {bearer}"
        timeout = request.extensions.get("timeout", {})
        try:
            answer = self._client.rest_client.pool_manager.request(
                request.method,
                str(request.url),
                body=request.read() or None,
                headers=headers,
                timeout=urllib3.Timeout(connect=timeout.get("connect"), read=timeout.get("read")),
                retries=False,
                decode_content=False,
                preload_content=False,
            )
        except urllib3.exceptions.HTTPError as error:
            raise httpx2.ConnectError(str(error), request=request) from None
        response = httpx2.Response(
            answer.status, headers=list(answer.headers.items()), content=_parts(answer, request)
        )
        _raise_for_api_server(response, request)
        return response

    def close(self) -> None:
        self._client.close()


def _parts(answer: urllib3.BaseHTTPResponse, request: httpx2.Request) -> Iterator[bytes]:
    """A backup may be larger than this machine's memory."""
    try:
        yield from answer.stream(2**20, decode_content=False)
    except urllib3.exceptions.HTTPError as error:
        raise httpx2.ReadError(str(error), request=request) from None


def _raise_for_api_server(response: httpx2.Response, request: httpx2.Request) -> None:
    """The API server's own errors look enough like the archive's to be taken for them."""
    if response.is_success or "json" not in response.headers.get("content-type", ""):
        return
    status = json.loads(response.read())
    if not isinstance(status, dict) or status.get("kind") != "Status":
        return
    if response.status_code == 403:
        raise CollegiumError(
            f"You may not reach the archive through the API server: {status.get('message')}. "
            "Ask for your user or group to be added to the chart's archive.users."
        )
    raise httpx2.ConnectError(str(status.get("message")), request=request)
