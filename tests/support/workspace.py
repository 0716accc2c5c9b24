"""A folder in which a test runs `collegium` as a user would."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
import yaml

from collegium.api.campaign import Campaign
from collegium_cli.local.services import visit
from collegium_cli.local.state import StateFolder
from tests.support import dial

MODEL = "scripted/small"


def manifest(kind, name, **spec):
    return {"apiVersion": "collegium.dev/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec}


def eventually(check, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := check()):
        assert time.monotonic() < deadline, f"{check} did not come true"
        time.sleep(0.05)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as bound:
        return bound.getsockname()[1]


class Workspace:
    def __init__(self, folder):
        self.folder = folder
        self.state = StateFolder(folder / ".collegium")
        self.environment = {
            n: v for n, v in os.environ.items() if not n.startswith(("OPENAI_", "ANTHROPIC_"))
        }
        self.environment["KUBECONFIG"] = str(folder / "no-kubeconfig")
        # No test may reach a real index, or fill the user's own store.
        self.environment |= {"UV_NO_CONFIG": "1", "UV_DEFAULT_INDEX": (folder / "no-index").as_uri()}
        self.environment["COLLEGIUM_PACKAGES"] = str(folder / "packages")
        self.flags = []

    def write(self, files, under="."):
        for name, text in files.items():
            path = self.folder / under / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())

    def describe(self, lab=None, task=dial.FILES, **campaign):
        """Writes the task, and campaign.yaml with the lab `lab` and the campaign `trial`."""
        self.write(task, "task")
        spec = {"goal": "Solve more.", "labs": [{"name": "lab"}], "budget": {"experiments": 4}} | campaign
        documents = [
            manifest("ResearchLab", "lab", **(lab or {"workflow": "Mutate"})),
            manifest("Campaign", "trial", **spec),
        ]
        self.write({"campaign.yaml": yaml.safe_dump_all(documents)})

    def use(self, provider, **settings):
        """`settings` are those of its model."""
        self.write({"providers.yaml": json.dumps({"providers": {"scripted": provider.settings(**settings)}})})
        self.environment["SCRIPTED_KEY"] = provider.key or ""
        self.flags = ["--providers", "providers.yaml"]

    @property
    def run_arguments(self):
        return ["run", "campaign.yaml", "--task", "task", "--json", *self.flags]

    def collegium(self, *arguments, status=0, **options):
        done = subprocess.run(self._command(arguments), capture_output=True, **self._options(), **options)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *arguments, status=0):
        return json.loads(self.collegium(*arguments, "--json", status=status).stdout)

    def run(self, status=0):
        """The campaign's final status."""
        return Campaign.model_validate_json(self.collegium(*self.run_arguments, status=status).stdout).status

    @contextmanager
    def started(self, *arguments):
        """`collegium run`, or another command, in the background."""
        with (self.folder / "stderr.txt").open("w") as stderr:
            command = self._command(arguments or self.run_arguments)
            process = psutil.Popen(command, stdout=subprocess.PIPE, stderr=stderr, **self._options())
            try:
                yield process
            finally:
                if process.poll() is None:
                    process.terminate()
                process.communicate(timeout=60)

    def finish(self, process):
        output, _ = process.communicate(timeout=240)
        assert process.returncode == 0, (self.folder / "stderr.txt").read_text()
        return Campaign.model_validate_json(output).status

    def status(self):
        """As `collegium run` last wrote it."""
        campaign = self.state.campaign("trial")
        return campaign.status if campaign else Campaign.model_fields["status"].default_factory()

    @contextmanager
    def archive(self):
        with visit(self.state) as archive:
            yield archive, self.state.campaign("trial").metadata.uid

    def contributions(self):
        with self.archive() as (archive, uid):
            return archive.contributions(uid)

    def _command(self, arguments):
        return [sys.executable, "-P", "-m", "collegium_cli", *map(str, arguments)]

    def _options(self):
        return {"cwd": self.folder, "env": self.environment, "text": True}


def children(process, module):
    """The process's descendants that run a module."""
    found = []
    for child in process.children(recursive=True):
        try:
            found += [child] * (module in child.cmdline())
        except psutil.Error:
            continue
    return found


def are_gone(processes):
    def is_gone(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(is_gone, processes))
