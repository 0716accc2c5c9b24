"""Calls the Kubernetes API with the official client, in the plain JSON of manifests."""

import json
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import urllib3
from kubernetes.client import ApiClient, ApiException

from collegium.api.base import CollegiumError
from collegium.api.kubernetes import GROUP, VERSION
from collegium_operator import metrics

Object = dict[str, Any]

_TIMEOUT_SECONDS = 30
_ONLY_METADATA = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"


@dataclass(frozen=True)
class Kind:
    api_version: str
    plural: str

    def path(self, namespace: str | None, name: str | None = None) -> str:
        root = "apis" if "/" in self.api_version else "api"
        scope = f"/namespaces/{_segment(namespace)}" if namespace else ""
        return f"/{root}/{self.api_version}{scope}/{self.plural}" + (f"/{_segment(name)}" if name else "")


CAMPAIGNS = Kind(f"{GROUP}/{VERSION}", "campaigns")
LABS = Kind(f"{GROUP}/{VERSION}", "researchlabs")
JOBS = Kind("batch/v1", "jobs")
NETWORK_POLICIES = Kind("networking.k8s.io/v1", "networkpolicies")
CLAIMS = Kind("v1", "persistentvolumeclaims")
CONFIG_MAPS = Kind("v1", "configmaps")
EVENTS = Kind("v1", "events")
NAMESPACES = Kind("v1", "namespaces")
PODS = Kind("v1", "pods")
SECRETS = Kind("v1", "secrets")


class ApiError(CollegiumError):
    """The API server refused a request, or with status 0 gave no answer."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status

    @property
    def is_refusal(self) -> bool:
        """Whether the same request would fail again until a person acts."""
        return self.status in (400, 403, 413, 422)


class ApiServer:
    def __init__(self, client: ApiClient) -> None:
        self._client = client

    def get(
        self, kind: Kind, namespace: str | None, name: str, *, only_metadata: bool = False
    ) -> Object | None:
        headers = {"Accept": _ONLY_METADATA} if only_metadata else {}
        return self._call_unless(404, "GET", kind.path(namespace, name), headers=headers)

    def list(self, kind: Kind, namespace: str | None, *, labels: str = "", fields: str = "") -> list[Object]:
        query = [("labelSelector", labels), ("fieldSelector", fields)]
        return list(self._call("GET", kind.path(namespace), query=query)["items"])

    def create(self, kind: Kind, body: Object) -> bool:
        """False if an object of that name is there already."""
        return self._call_unless(409, "POST", kind.path(body["metadata"]["namespace"]), body=body) is not None

    def apply(self, kind: Kind, body: Object) -> None:
        self._call(
            "PATCH",
            kind.path(body["metadata"]["namespace"], body["metadata"]["name"]),
            query=[("fieldManager", "collegium"), ("force", "true")],
            headers={"Content-Type": "application/apply-patch+yaml"},
            body=body,
        )

    def write_status(self, kind: Kind, read: Object, status: Object) -> bool:
        """False if the object has changed since it was read."""
        path = kind.path(read["metadata"]["namespace"], read["metadata"]["name"])
        try:
            self._call("PUT", f"{path}/status", body=read | {"status": status})
        except ApiError as error:
            if error.status in (404, 409):
                return False
            raise
        return True

    def delete(self, kind: Kind, read: Object, *, at_once: bool = False) -> None:
        """Unless `at_once`, the name stays taken until its pods are gone, so no successor joins them."""
        metadata, policy = read["metadata"], "Background" if at_once else "Foreground"
        options = {"propagationPolicy": policy, "preconditions": {"uid": metadata["uid"]}}
        self._call_unless(404, "DELETE", kind.path(metadata["namespace"], metadata["name"]), body=options)

    def _call_unless(self, status: int, method: str, path: str, **options: Any) -> Object | None:
        try:
            return self._call(method, path, **options)
        except ApiError as error:
            if error.status == status:
                return None
            raise

    def _call(
        self,
        method: str,
        path: str,
        *,
        query: Any = None,
        headers: dict[str, str] | None = None,
        body: Object | None = None,
    ) -> Object:
        metrics.API_REQUESTS.labels(method).inc()
        request = self._client.param_serialize(
            method,
            path,
            query_params=query,
            header_params={"Accept": "application/json", "Content-Type": "application/json"}
            | (headers or {}),
            body=body,
            auth_settings=["BearerToken"],
        )
        try:
            response = self._client.call_api(*request, _request_timeout=_TIMEOUT_SECONDS)
            content = response.read()
        except (urllib3.exceptions.HTTPError, ApiException) as error:
            host = self._client.configuration.host
            raise ApiError(0, f"The Kubernetes API at {host} does not answer: {error}") from None
        if response.status >= 300:
            raise ApiError(response.status, _message(content))
        return dict(json.loads(content))


def _segment(text: str) -> str:
    """Anyone who may make a pod chooses its annotations, from which a campaign's name is read."""
    return quote(text, safe="")


def _message(content: bytes) -> str:
    try:
        return str(json.loads(content)["message"])
    except (ValueError, KeyError, TypeError):
        return content.decode(errors="replace")[:500]
