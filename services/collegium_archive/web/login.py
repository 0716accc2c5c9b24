"""Logging in to the pages behind an ingress, with an owner's token or one of Kubernetes', and out again."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse

from collegium.api.base import CollegiumError
from collegium.api.tenancy import KubernetesLogin
from collegium_archive.commands.logins import LoginCommands
from collegium_archive.routes.gate import COOKIE, check_origin
from collegium_archive.routes.parts import Given, part
from collegium_archive.web.rendering import page

router = APIRouter()
# A browser takes `//host` and `/\host` for another site, and first drops any tab or line break.
_OWN_PATH = re.compile(r"/(?!/)[!-\[\]-~]{0,2000}")


def ask_to_log_in(request: Request) -> Response:
    """A form cannot be sent again, so its sender goes back to the page that had it."""
    if request.method == "GET":
        path, query = (
            request.scope["raw_path"].decode("latin-1"),
            request.scope["query_string"].decode("latin-1"),
        )
    else:
        _, _, path, query, _ = urlsplit(request.headers.get("referer", ""))
    return _login_page(request, 401, back=f"{path}?{query}" if query else path)


@router.get("/login")
async def login_page(request: Request) -> Response:
    return _login_page(request, 200, back="/")


@router.post("/login")
async def log_in(
    request: Request,
    logins: Given[LoginCommands],
    token: Annotated[str, Form()] = "",
    namespace: Annotated[str, Form()] = "",
    back: Annotated[str, Form()] = "/",
) -> Response:
    """With a namespace, the token is one of Kubernetes'."""
    check_origin(request)
    key, token = request.app.state.key, token.strip()
    try:
        if namespace.strip():
            login = KubernetesLogin.parse({"namespace": namespace.strip(), "token": token}, "Not logged in")
            token = (await logins.log_in(login, key)).token
        if logins.claims_of(token, key).role != "owner":
            return _login_page(request, 401, back, "That is not an owner’s token.")
    except CollegiumError as refusal:
        lead = "" if namespace.strip() else "That is not an owner’s token. "
        return _login_page(request, 401, back, f"{lead}{refusal}")
    response = RedirectResponse(_own_path(back), 303)
    response.set_cookie(COOKIE, token, httponly=True, samesite="strict", secure=_is_https(request))
    return response


@router.post("/logout")
async def log_out(request: Request) -> Response:
    check_origin(request)
    response = RedirectResponse("/login", 303)
    response.delete_cookie(COOKIE, httponly=True, samesite="strict", secure=_is_https(request))
    return response


def _login_page(request: Request, status: int, back: str, refused: str = "") -> Response:
    with_kubernetes = part(request, LoginCommands).settings.kubernetes_login
    return page("login", status, refused=refused, back=_own_path(back), with_kubernetes=with_kubernetes)


def _own_path(target: str) -> str:
    return target if _OWN_PATH.fullmatch(target) else "/"


def _is_https(request: Request) -> bool:
    """Behind several proxies the header is a list, which begins with the browser's own scheme."""
    return request.headers.get("x-forwarded-proto", request.url.scheme).startswith("https")
