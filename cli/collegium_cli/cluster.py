"""Reaches a cluster's campaigns and its archive, through the kubeconfig alone."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import httpx2
import urllib3
import yaml
from kubernetes.client import ApiClient, Configuration
from kubernetes.config import ConfigException, list_kube_config_contexts, load_kube_config

from collegium.api.base import CollegiumError
from collegium.api.campaign import Campaign
from collegium.client import Archive
from collegium.tokens import Claims, sign
from collegium_operator.access import ACCESS_SECRET, Access, read_signing_key
from collegium_operator.api_server import CAMPAIGNS, CONFIG_MAPS, LABS, SECRETS, ApiError, ApiServer, Object

INSTALLATION_NAMESPACE = "collegium-system"
_SETTINGS_LABELS = "app.kubernetes.io/name=collegium,app.kubernetes.io/component=settings"
_KINDS = {"Campaign": CAMPAIGNS, "ResearchLab": LABS}


def connect(namespace: str | None) -> tuple[Archive, str]:
    """The archive with an owner's token, and the namespace: the one given, or the current context's."""
    client, namespace = _client(namespace)
    with _explained(f"Reading the Secret {namespace}/{ACCESS_SECRET}, which lets you into the archive"):
        secret = ApiServer(client).get(SECRETS, namespace, ACCESS_SECRET)
    if secret is None:
        raise CollegiumError(
            f"The namespace {namespace} has no Secret {ACCESS_SECRET}. The operator makes it where there is "
            "a ResearchLab: apply one, or name another namespace."
        )
    return _archive(client, Access.read(secret)), namespace


def administer(namespace: str | None) -> Archive:
    """The archive with the operator's token, for one who may read Secrets where Collegium is installed."""
    client, namespace = _client(namespace or INSTALLATION_NAMESPACE)
    api = ApiServer(client)
    with _explained(f"Reading the settings and the signing key in {namespace}"):
        found = api.list(CONFIG_MAPS, namespace, labels=_SETTINGS_LABELS)
        if len(found) != 1:
            raise CollegiumError(
                f"The namespace {namespace} holds {len(found)} installations of Collegium. "
                "Name the one into which the Helm chart was installed."
            )
        # Not parsed as Settings, so that this command also works on an installation of another version.
        settings = yaml.safe_load(found[0]["data"]["operator.yaml"])
        key = read_signing_key(api, namespace, settings["signingKeySecret"])
    service = settings["archive"]
    token = sign(Claims(role="operator"), key)
    return _archive(
        client, Access(token=token, namespace=namespace, service=service["name"], port=str(service["port"]))
    )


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


def _archive(client: ApiClient, access: Access) -> Archive:
    proxy = f"/api/v1/namespaces/{access.namespace}/services/{access.service}:{access.port}/proxy"
    http = httpx2.Client(transport=_ThroughApiServer(client))
    return Archive(client.configuration.host.rstrip("/") + proxy, access.token, http=http)


def _client(namespace: str | None) -> tuple[ApiClient, str]:
    paths = os.environ.get("KUBECONFIG") or "~/.kube/config"
    configuration = Configuration()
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
        # Asked for each request, because a credential plugin's token expires.
        if bearer := self._client.configuration.auth_settings().get("BearerToken"):
            headers["authorization"] = bearer["value"]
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
            )
        except urllib3.exceptions.HTTPError as error:
            raise httpx2.ConnectError(str(error), request=request) from None
        response = httpx2.Response(answer.status, headers=list(answer.headers.items()), content=answer.data)
        _raise_for_api_server(response, request)
        return response

    def close(self) -> None:
        self._client.close()


def _raise_for_api_server(response: httpx2.Response, request: httpx2.Request) -> None:
    """The API server's own errors look enough like the archive's to be taken for them."""
    if response.is_success or "json" not in response.headers.get("content-type", ""):
        return
    status = response.json()
    if not isinstance(status, dict) or status.get("kind") != "Status":
        return
    if response.status_code == 403:
        raise CollegiumError(
            f"You may not reach the archive through the API server: {status.get('message')}. "
            "Ask for your user or group to be added to the chart's archive.users."
        )
    raise httpx2.ConnectError(str(status.get("message")), request=request)
