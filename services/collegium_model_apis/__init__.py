"""The three APIs by which models are called: chat completions, Responses and Messages.

Each has a module that knows how to cap its requests, read its usage and replies, and rebuild an answer from a
stream. Nothing here does I/O. The gateway, agents, the archive's pages and the referee all use this package,
so like the referee it needs only the standard library of Python 3.9. Start reading at `api.py`.
"""

from __future__ import annotations

from collegium_model_apis.api import Api
from collegium_model_apis.chat import Chat
from collegium_model_apis.messages import Messages
from collegium_model_apis.responses import Responses

APIS: dict[str, Api] = {api.name: api for api in (Chat(), Responses(), Messages())}
