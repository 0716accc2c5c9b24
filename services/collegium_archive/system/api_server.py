"""Asks Kubernetes who a token's holder is, and what they may do."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from collegium.api.kubernetes import GROUP
from collegium.api.tenancy import Tenant
from collegium.decisions.refusals import Forbidden, Unauthenticated, Unavailable

TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class Member:
    user: str
    may_write: bool
    tenant: Tenant


class Reviewer:
    """It uses the pod's service account, and blocks, so call it on a thread."""

    def review(self, token: str, namespace: str) -> Member:
        """One who may read a namespace's campaigns may read its record, and likewise for changing them."""
        import urllib3
        from kubernetes.client import ApiException
        from kubernetes.config import ConfigException

        try:
            user = self._user(token)
            if not self._may(user, "get", namespace):
                raise Forbidden(
                    "Forbidden", f"{user.username} may not get campaigns in namespace {namespace}."
                )
            return Member(user.username, self._may(user, "update", namespace), self._tenant(namespace))
        except ApiException as error:
            if error.status in (403, 404):
                raise Forbidden("Forbidden", f"This installation serves no namespace {namespace}.") from None
            raise Unavailable("ApiServerFailed", f"The Kubernetes API answered {error.status}.") from None
        except (urllib3.exceptions.HTTPError, ConfigException) as error:
            raise Unavailable(
                "ApiServerFailed", f"The archive cannot reach the Kubernetes API: {error}"
            ) from None

    @cached_property
    def _client(self) -> Any:
        from kubernetes.client import ApiClient, Configuration
        from kubernetes.config import load_incluster_config

        configuration = Configuration()
        load_incluster_config(client_configuration=configuration)
        return ApiClient(configuration)

    def _user(self, token: str) -> Any:
        from kubernetes import client

        asked = client.V1TokenReview(spec=client.V1TokenReviewSpec(token=token))
        reviews = client.AuthenticationV1Api(self._client)
        status = reviews.create_token_review(asked, _request_timeout=TIMEOUT_SECONDS).status
        if not status.authenticated:
            raise Unauthenticated(
                "InvalidToken", "The cluster does not accept this token. Log in to it again."
            )
        return status.user

    def _may(self, user: Any, verb: str, namespace: str) -> bool:
        from kubernetes import client

        action = client.V1ResourceAttributes(
            namespace=namespace, verb=verb, group=GROUP, resource="campaigns"
        )
        spec = client.V1SubjectAccessReviewSpec(
            user=user.username, uid=user.uid, groups=user.groups, extra=user.extra, resource_attributes=action
        )
        answer = client.AuthorizationV1Api(self._client).create_subject_access_review(
            client.V1SubjectAccessReview(spec=spec), _request_timeout=TIMEOUT_SECONDS
        )
        return bool(answer.status.allowed)

    def _tenant(self, namespace: str) -> Tenant:
        from kubernetes.client import CoreV1Api

        metadata = (
            CoreV1Api(self._client).read_namespace(namespace, _request_timeout=TIMEOUT_SECONDS).metadata
        )
        return Tenant(uid=metadata.uid, created=metadata.creation_timestamp)
