"""A person trades their Kubernetes token for one of the archive's, and every token is checked at the door."""

import asyncio
from dataclasses import dataclass

from collegium.api.tenancy import KubernetesLogin, Session
from collegium.decisions.refusals import Forbidden, Unauthenticated
from collegium.tokens import Claims, InvalidToken, sign, verify
from collegium_archive.commands.tenants import TenantCommands
from collegium_archive.stores.tenants import TenantStore
from collegium_archive.system import Clock
from collegium_archive.system.api_server import Reviewer
from collegium_archive.system.settings import ArchiveSettings

SESSION_SECONDS = 3600
"""So a right that is taken away in Kubernetes lasts this long at the most."""


@dataclass(frozen=True)
class LoginCommands:
    settings: ArchiveSettings
    reviewer: Reviewer
    tenant_commands: TenantCommands
    tenants: TenantStore
    clock: Clock

    async def log_in(self, login: KubernetesLogin, key: str) -> Session:
        if not self.settings.kubernetes_login:
            message = (
                "This installation takes no Kubernetes token. The chart's access.kubernetesLogin allows it."
            )
            raise Forbidden("NoKubernetesLogin", message)
        member = await asyncio.to_thread(self.reviewer.review, login.token, login.namespace)
        # The namespace may be a new one, of which the operator has not spoken yet.
        self.tenant_commands.admit(login.namespace, member.tenant)
        claims = Claims(
            role="owner",
            namespace=login.namespace,
            tenant=member.tenant.uid,
            user=member.user,
            read_only=not member.may_write,
            exp=int(self.clock()) + SESSION_SECONDS,
        )
        return Session(token=sign(claims, key), user=member.user, read_only=not member.may_write)

    def claims_of(self, token: str, key: str) -> Claims:
        try:
            claims = verify(token, key)
        except InvalidToken as error:
            raise Unauthenticated("InvalidToken", str(error)) from None
        if claims.exp is not None and claims.exp <= self.clock():
            raise Unauthenticated("TokenExpired", "The token has expired. Log in, or read its Secret, again.")
        if claims.exp is None and claims.campaign is None and not self.settings.accept_tokens_without_expiry:
            message = "This installation no longer takes tokens that do not expire. Read the Secret again."
            raise Unauthenticated("TokenExpired", message)
        if claims.role == "owner" and claims.namespace and (now := self.tenants.find(claims.namespace)):
            is_its_own = claims.tenant == now.uid if claims.tenant else now.is_first
            if not is_its_own:
                message = f"The token is for an earlier namespace that was also named {claims.namespace}."
                raise Unauthenticated("InvalidToken", message)
        return claims
