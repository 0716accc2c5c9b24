"""The status code of each kind of refusal. No other code in the archive chooses one for an error."""

import errno
import logging
import sqlite3

from fastapi.exceptions import RequestValidationError
from sqlalchemy.exc import DBAPIError, InternalError, OperationalError
from starlette.exceptions import HTTPException

from collegium.api.base import CollegiumError, Reason, explain
from collegium.decisions import refusals
from collegium.decisions.refusals import Refusal
from collegium_archive.queries.obstacles import DISK_FULL

STATUS: dict[type[Refusal], int] = {
    refusals.Unpriced: 400,
    refusals.Unauthenticated: 401,
    refusals.OverBudget: 402,
    refusals.Forbidden: 403,
    refusals.NotFound: 404,
    refusals.Conflict: 409,
    refusals.NoMoreRuns: 410,
    refusals.TooLarge: 413,
    refusals.Invalid: 422,
    refusals.ThirdPartyFailed: 424,
    refusals.Unavailable: 503,
    refusals.OutOfSpace: 507,
}
ANSWERED = (
    CollegiumError,
    HTTPException,
    RequestValidationError,
    UnicodeError,
    OSError,
    OperationalError,
    InternalError,
    sqlite3.OperationalError,
)
"""Any other error is a fault in the archive, and gives a 500."""
log = logging.getLogger(__name__)


def status_and_reason(error: Exception) -> tuple[int, Reason]:
    if isinstance(error, HTTPException):
        reason = {404: "NotFound", 413: "TooLarge"}.get(error.status_code, "Invalid")
        return error.status_code, Reason(reason=reason, message=error.detail)
    refusal = _as_refusal(error)
    return STATUS[type(refusal)], Reason(reason=refusal.reason, message=str(refusal))


def _as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, RequestValidationError):
        return refusals.Invalid("Invalid", explain(error.errors()))
    if isinstance(error, UnicodeError):
        return refusals.Invalid("Invalid", "The request holds text that is not valid Unicode.")
    if isinstance(error, CollegiumError):
        return refusals.Invalid(type(error).__name__, str(error))
    log.error("Storage failed", exc_info=error)
    cause = error.orig if isinstance(error, DBAPIError) else error
    is_full = getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
    if is_full or getattr(cause, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
        return refusals.OutOfSpace(DISK_FULL.reason, DISK_FULL.message)
    return refusals.Unavailable("StorageFailed", f"The archive could not use its storage: {cause}")
