"""How each coding agent is started: for one prompt, with no questions, updates, telemetry or web tools."""

import json
import shlex
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from collegium.api.lab import HarnessName

FOLDER = ".collegium/harness"
PROMPT = f"{FOLDER}/prompt.md"
KEY = "placeholder"
PATIENCE_SECONDS = 24 * 3600
"""A tool may wait for a run, and a call for a provider that is down. The campaign's own limits end both."""


@dataclass(frozen=True)
class Endpoint:
    url: str
    """The relay's."""
    model: str
    """Without its provider."""
    api: str
    window: int
    effort: str | None


@dataclass(frozen=True)
class Launch:
    arguments: list[str]
    environment: dict[str, str]
    files: dict[str, str] = field(default_factory=dict)
    expanded: str = ""
    """Variables whose values only the workspace's shell knows, as it reads them."""


@dataclass(frozen=True)
class CodingAgent:
    executable: str
    package: str
    """On npm."""
    launch: Callable[[Endpoint], Launch]

    def command(self, launch: Launch) -> str:
        return f"{launch.expanded} exec {shlex.join([self.executable, *launch.arguments])} < {PROMPT}"

    def installation(self) -> Iterator[Path]:
        """What a workspace on this machine must be able to read, to run the program that is on the PATH."""
        # Bash reads this when its input is a socket, and would begin every command's output with a complaint.
        yield Path("/etc/bash.bashrc")
        for name in (self.executable, "node"):
            if found := shutil.which(name):
                real = Path(found).resolve()
                # npm keeps a program's binary in another package, beside it or beneath it.
                yield next((up for up in reversed(real.parents) if up.name == "node_modules"), real)


def _claude_code(endpoint: Endpoint) -> Launch:
    servers = {"mcpServers": {"collegium": {"type": "http", "url": f"{endpoint.url}/mcp"}}}
    arguments = [
        *("--print", "--model", endpoint.model, "--no-session-persistence"),
        *("--mcp-config", f"{FOLDER}/mcp.json", "--strict-mcp-config"),
        *("--tools", "Bash,Read,Edit,Write,Glob,Grep", "--permission-mode", "dontAsk"),
        *("--allowedTools", "Bash,Read,Edit,Write,Glob,Grep,mcp__collegium"),
        *(
            ["--effort", endpoint.effort]
            if endpoint.effort in ("low", "medium", "high", "xhigh", "max")
            else []
        ),
    ]
    environment = {
        "ANTHROPIC_BASE_URL": endpoint.url,
        "ANTHROPIC_API_KEY": KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_TELEMETRY": "1",
        "DISABLE_ERROR_REPORTING": "1",
        "API_TIMEOUT_MS": str(PATIENCE_SECONDS * 1000),
        "MCP_TOOL_TIMEOUT": str(PATIENCE_SECONDS * 1000),
    }
    return Launch(arguments, environment, {"mcp.json": json.dumps(servers)}, 'CLAUDE_CODE_TMPDIR="$TMPDIR"')


def _codex(endpoint: Endpoint) -> Launch:
    settings = {
        "model": endpoint.model,
        "model_provider": "collegium",
        "model_context_window": endpoint.window,
        **({"model_reasoning_effort": endpoint.effort} if endpoint.effort else {}),
        # Its own sandbox cannot start inside the workspace's, which is the stricter.
        "sandbox_mode": "danger-full-access",
        "approval_policy": "never",
        # /etc/profile would replace the image's PATH.
        "allow_login_shell": False,
        "web_search": "disabled",
        "check_for_update_on_startup": False,
        "analytics.enabled": False,
        "feedback.enabled": False,
        "model_providers.collegium.name": "Collegium",
        "model_providers.collegium.base_url": f"{endpoint.url}/v1",
        "model_providers.collegium.wire_api": "responses",
        "model_providers.collegium.stream_idle_timeout_ms": PATIENCE_SECONDS * 1000,
        "mcp_servers.collegium.url": f"{endpoint.url}/mcp",
        "mcp_servers.collegium.required": True,
        "mcp_servers.collegium.tool_timeout_sec": PATIENCE_SECONDS,
    }
    # These JSON values are also TOML's.
    toml = "".join(f"{name} = {json.dumps(value)}\n" for name, value in settings.items())
    arguments = ["exec", "--skip-git-repo-check", "--ephemeral", "-"]
    return Launch(arguments, {}, {"config.toml": toml}, f'CODEX_HOME="$PWD/{FOLDER}"')


def _opencode(endpoint: Endpoint) -> Launch:
    packages = {
        "chat": "@ai-sdk/openai-compatible",
        "responses": "@ai-sdk/openai",
        "messages": "@ai-sdk/anthropic",
    }
    limit = {"context": endpoint.window, "output": min(32_000, endpoint.window // 4)}
    settings = {
        "model": f"collegium/{endpoint.model}",
        "enabled_providers": ["collegium"],
        "provider": {
            "collegium": {
                "npm": packages[endpoint.api],
                "options": {"baseURL": f"{endpoint.url}/v1", "apiKey": KEY, "timeout": False},
                "models": {endpoint.model: {"limit": limit}},
            }
        },
        "mcp": {"collegium": {"type": "remote", "url": f"{endpoint.url}/mcp", "oauth": False}},
        "experimental": {"mcp_timeout": PATIENCE_SECONDS * 1000},
        "permission": {"*": "allow", "webfetch": "deny", "websearch": "deny", "question": "deny"},
        "autoupdate": False,
        "share": "disabled",
        "snapshot": False,
    }
    switched_off = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
    environment = {f"OPENCODE_DISABLE_{name}": "1" for name in switched_off}
    # With a title it makes no call to ask for one.
    return Launch(
        ["run", "--title", "episode"], environment | {"OPENCODE_CONFIG_CONTENT": json.dumps(settings)}
    )


PROGRAMS: dict[HarnessName, CodingAgent] = {
    "ClaudeCode": CodingAgent("claude", "@anthropic-ai/claude-code", _claude_code),
    "Codex": CodingAgent("codex", "@openai/codex", _codex),
    "OpenCode": CodingAgent("opencode", "opencode-ai", _opencode),
}
