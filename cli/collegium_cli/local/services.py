"""The archive and the gateway, as processes on loopback."""

import fcntl
import json
import os
import secrets
import socket
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from typing import IO

import httpx2

from collegium.api.base import CollegiumError
from collegium.client import Archive
from collegium.providers import KEY_VARIABLES, Providers
from collegium.sockets import listen
from collegium.tokens import KEY_VARIABLE, Claims, Role, sign
from collegium.variables import BLOBS_VARIABLE, DATABASE_VARIABLE
from collegium_archive.system.files import replace
from collegium_archive.system.lock import InUse, lock
from collegium_cli.local.process import Process, module
from collegium_cli.local.state import StateFolder

TAKE_OVER_SECONDS = 60
START_SECONDS = 600
"""An archive that rebuilds its index may take long."""
WATCH_SECONDS = 0.1
STAY_SECONDS = 15
"""How long a command that has finished keeps its archive for others. `ui` and `logs -f` then reconnect."""


@dataclass(frozen=True)
class Services:
    folder: StateFolder
    key: str
    archive_url: str
    gateway_url: str
    processes: dict[str, Process]
    archive: Archive
    """With the operator's token."""

    def token(self, claims: Claims) -> str:
        return sign(claims, self.key)

    def watch(self) -> None:
        """Raises if one has stopped for good."""
        for name, process in self.processes.items():
            if process.poll() is not None:
                raise CollegiumError(f"The {name} stopped: {process.last_words()} Its log is {process.log}.")


@contextmanager
def start(
    folder: StateFolder,
    providers: Providers | None = None,
    port: int = 0,
    flags: Sequence[str] = (),
    visiting: bool = False,
) -> Iterator[Services]:
    """`flags` are the archive's. Without `providers` it has the last ones, and there is no gateway."""
    is_told, providers = providers is not None, providers or Providers()
    key = secrets.token_hex(32)
    folder.create()
    servers = folder.servers()
    with ExitStack() as stack:
        stack.enter_context(lock(folder.path, "runner") if visiting else _take_over(folder))
        # A command that was killed left its address behind.
        folder.access.unlink(missing_ok=True)
        # This process holds the sockets, so a service that is started again has the same address.
        sockets = {"archive": stack.enter_context(listen("127.0.0.1", port))}
        if providers.providers:
            sockets["gateway"] = stack.enter_context(listen("127.0.0.1", 0))
        urls = {name: f"http://127.0.0.1:{bound.getsockname()[1]}" for name, bound in sockets.items()}
        described = folder.path / "providers.json"
        if is_told or not described.exists():
            replace(described, json.dumps(providers.to_json()).encode(), folder.path / "logs")

        keys = {provider.key_env for provider in providers.providers.values()} | set(KEY_VARIABLES)
        withheld = {DATABASE_VARIABLE, BLOBS_VARIABLE}
        shared = {KEY_VARIABLE: key, "COLLEGIUM_ARCHIVE_URL": urls["archive"]}
        processes = {}
        for name, bound in sockets.items():
            own = ["--state", str(folder.path), *flags] if name == "archive" else []
            hidden = withheld if name == "gateway" else withheld | keys
            environment = {n: v for n, v in os.environ.items() if n not in hidden} | shared
            environment |= servers if name == "archive" else {}
            arguments = ["--fd", str(bound.fileno()), "--providers", str(described), *own]
            processes[name] = Process(
                module(f"collegium_{name}", *arguments), environment, folder.log(name), [bound.fileno()]
            )
            stack.callback(_stop, name, processes[name])
        for name, process in processes.items():
            _await(name, process, urls[name])
        folder.remember(servers)
        stack.enter_context(_restarting(processes, sockets))

        stack.callback(folder.access.unlink, missing_ok=True)
        folder.access.touch(0o600)
        folder.access.write_text(json.dumps({"url": urls["archive"], "key": key, "visiting": visiting}))
        http = httpx2.Client(trust_env=False, event_hooks={"request": [lambda _: services.watch()]})
        archive = Archive(urls["archive"], sign(Claims(role="operator"), key), http=http, patience=60)
        services = Services(folder, key, urls["archive"], urls.get("gateway", ""), processes, archive)
        stack.callback(archive.close)
        yield services


@contextmanager
def visit(folder: StateFolder, role: Role = "owner") -> Iterator[Archive]:
    """The archive that is running on the folder, or else one of its own."""
    with ExitStack() as stack:
        url, key = _start_or_join(folder, stack)
        yield stack.enter_context(closing(Archive(url, sign(Claims(role=role), key))))


def is_running(folder: StateFolder) -> bool:
    """Whether a command that drives campaigns holds the folder. One that was killed leaves its address."""
    try:
        lock(folder.path, "runner").close()
    except InUse:
        with suppress(FileNotFoundError, ValueError):
            return not json.loads(folder.access.read_text())["visiting"]
        return True
    return False


@contextmanager
def _restarting(processes: Mapping[str, Process], sockets: Mapping[str, socket.socket]) -> Iterator[None]:
    """On a thread of its own, since the caller may be waiting in the backlog of a dead service's socket."""
    done = threading.Event()

    def keep() -> None:
        while not done.wait(WATCH_SECONDS):
            for name, process in processes.items():
                if process.poll() is not None:
                    sockets[name].close()
        # Linux kills a child when the thread that started it ends, so they are stopped in order first.
        for name in reversed(list(processes)):
            _stop(name, processes[name])

    keeper = threading.Thread(target=keep, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        done.set()
        keeper.join()


def _stop(name: str, process: Process) -> None:
    Process.stop([process], 10 if name == "archive" else 2)


def _take_over(folder: StateFolder) -> IO[str]:
    """A command that only visits soon ends, or like `collegium ui` makes way when it is asked."""
    deadline = time.monotonic() + TAKE_OVER_SECONDS
    while True:
        try:
            return lock(folder.path, "runner")
        except InUse:
            with suppress(FileNotFoundError, ValueError):
                if not json.loads(folder.access.read_text())["visiting"]:
                    raise
            if time.monotonic() > deadline:
                raise
        folder.ask_for()
        time.sleep(0.2)


def _start_or_join(folder: StateFolder, stack: ExitStack) -> tuple[str, str]:
    """An archive's URL and key. One that is starting or stopping holds the folder, and has neither."""
    for _ in range(300):
        with suppress(InUse):
            services = stack.enter_context(start(folder, flags=["--without-driver"], visiting=True))
            stack.enter_context(_staying_for_others(folder))
            return services.archive_url, services.key
        with suppress(FileNotFoundError, ValueError):
            return _join(folder, stack)
        time.sleep(0.2)
    raise CollegiumError(f"{folder.given} is in use, but its archive is not answering. Try again.")


def _join(folder: StateFolder, stack: ExitStack) -> tuple[str, str]:
    """A shared lock on the address tells the command that started the archive that it is still in use."""
    address = stack.enter_context(folder.access.open())
    fcntl.flock(address, fcntl.LOCK_SH)
    if os.fstat(address.fileno()).st_nlink == 0:
        raise FileNotFoundError(folder.access)
    access = json.load(address)
    return access["url"], access["key"]


@contextmanager
def _staying_for_others(folder: StateFolder) -> Iterator[None]:
    """Keeps an archive until the commands that joined it are done. A `collegium run` is not kept waiting."""
    with folder.access.open() as address:
        yield
        deadline = time.monotonic() + STAY_SECONDS
        while time.monotonic() < deadline and not folder.is_asked_for():
            with suppress(BlockingIOError):
                fcntl.flock(address, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(WATCH_SECONDS)
        folder.access.unlink(missing_ok=True)


def _await(name: str, process: Process, url: str) -> None:
    deadline = time.monotonic() + START_SECONDS
    with httpx2.Client(trust_env=False, timeout=0.5) as http:
        while not process.has_exited() and time.monotonic() < deadline:
            with suppress(httpx2.TransportError):
                http.get(f"{url}/healthz")
                return
    raise CollegiumError(f"The {name} did not start: {process.last_words()}")
