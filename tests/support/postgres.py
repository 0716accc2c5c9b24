"""A real PostgreSQL server on loopback, for as long as the tests run."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import psycopg
import pytest
from sqlalchemy import URL


def _programs():
    """Debian keeps the server's programs off the PATH."""
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = shutil.which("initdb") or (installed and installed[-1])
    if not initdb:
        pytest.exit("PostgreSQL is not installed: no `initdb` was found.", returncode=1)
    return Path(initdb).resolve().parent


@contextmanager
def server():
    """Gives the URL of its first database."""
    programs = _programs()
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, f"--pgdata={folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        run("initdb", "--username=collegium", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        settings = f"-h 127.0.0.1 -p {port} -k {folder} -c fsync=off"
        run("pg_ctl", "start", "--wait", f"--log={folder}/log", f"--options={settings}")
        try:
            yield URL.create("postgresql+psycopg", "collegium", None, "127.0.0.1", port, "postgres")
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


def empty_database(server_url):
    """Gives the URL of a new schema, which is quicker to make than a new database."""
    name = f"test_{uuid4().hex}"
    with psycopg.connect(str(server_url.set(drivername="postgresql")), autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {name}")
    return server_url.update_query_dict({"options": f"-c search_path={name}"})
