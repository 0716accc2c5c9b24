"""Logging in with an owner's token, where the pages are reached through an ingress."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse

from collegium.tokens import InvalidToken, verify
from collegium_archive.routes.gate import COOKIE, check_origin
from collegium_archive.web.rendering import page

router = APIRouter()


@router.post("/login")
async def log_in(request: Request, token: Annotated[str, Form()] = "") -> Response:
    check_origin(request)
    try:
        is_owner = verify(token.strip(), request.app.state.key).role == "owner"
    except InvalidToken:
        is_owner = False
    if not is_owner:
        return page("login", 401, refused=True)
    response = RedirectResponse("/", 303)
    is_https = request.headers.get("x-forwarded-proto", request.url.scheme) == "https"
    response.set_cookie(COOKIE, token.strip(), httponly=True, samesite="strict", secure=is_https)
    return response
