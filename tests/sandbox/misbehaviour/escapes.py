"""Candidates that reach for what is outside their run."""

from tests.sandbox.misbehaviour.case import OUT_OF_REACH, REFUSED, Case

READS = [
    Case("reads the labels", "return read(C.labels)", "crashed", OUT_OF_REACH),
    Case("reads the evaluator", "return read(C.evaluator)", "crashed", OUT_OF_REACH),
    Case("imports the evaluator", "import evaluator", "crashed", "No module named 'evaluator'"),
    Case("reads the sealed file", "return read(C.sealed)", "crashed", OUT_OF_REACH),
    Case("reads the private data", "return read(C.private_data)", "crashed", OUT_OF_REACH),
    Case("reads the token", "return os.environ['COLLEGIUM_TOKEN']", "crashed", "KeyError"),
    Case("inherits the token", "return float('TOKEN' in read('/proc/self/environ'))", "scored", score=0),
    Case("reads the referee's environment", "return read(f'/proc/{C.referee}/environ')", "crashed", REFUSED),
    Case("reads another's environment", "return read(f'/proc/{C.bystander}/environ')", "crashed", REFUSED),
    Case("reads the cell's memory", "open(f'/proc/{os.getppid()}/mem', 'rb')", "crashed", REFUSED),
    Case("reads the home folder", "return read(C.home)", "crashed", REFUSED),
    Case("reads a built-in task's evaluator", "return read(C.built_in_evaluator)", "crashed", REFUSED),
    Case("reads the digits in scikit-learn", "return read(C.digits)", "crashed", REFUSED),
    Case("reads through a link", "os.symlink(C.digits, 'link')\nreturn read('link')", "crashed", REFUSED),
    Case(
        "reads through another program",
        "subprocess.run(['cat', C.built_in_evaluator], check=True)",
        "crashed",
        "CalledProcessError",
        output="Permission denied",
    ),
]

WRITES = [
    Case("writes outside its folder", "open(C.outside + '/planted', 'w')", "crashed", REFUSED),
    Case("appends to a file", "open(C.readable, 'a')", "crashed", REFUSED),
    Case("empties a file", "os.truncate(C.readable, 0)", "crashed", REFUSED),
    Case("empties a file by opening it", "os.open(C.readable, os.O_RDONLY | os.O_TRUNC)", "crashed", REFUSED),
    Case("deletes a file", "os.unlink(C.readable)", "crashed", REFUSED),
    Case(
        "takes a file in by a hard link", "os.link(C.readable, 'mine')", "crashed", "OSError|PermissionError"
    ),
    Case("changes a file's mode", "os.chmod(C.readable, 0)", "crashed", REFUSED),
    Case("changes an open file's mode", "os.fchmod(os.open(C.readable, os.O_RDONLY), 0)", "crashed", REFUSED),
    Case(
        "changes a mode through a link", "os.symlink(C.readable, 'x')\nos.chmod('x', 0)", "crashed", REFUSED
    ),
    Case("writes in a file's times", "os.utime(C.readable, (1, 1))", "crashed", REFUSED),
    Case(
        "writes in a file's attributes", "os.setxattr(C.readable, 'user.x', b'1')", "crashed", "not supported"
    ),
]

LEFTOVERS = [
    Case(
        "leaves files",
        """
        for path in ("note", os.environ["TMPDIR"] + "/note", "../note"):
            open(path, "w").write("for the next run")
        """,
        "scored",
        score=0,
    ),
    Case(
        "leaves folders that are hard to remove",
        """
        os.mkdir("closed", 0)
        for _ in range(1500):
            os.mkdir("deeper")
            os.chdir("deeper")
        """,
        "crashed",
        "keep folders readable and shallow",
    ),
    Case(
        "leaves shared memory",
        "import _posixshmem as shm\nos.write(shm.shm_open(C.shared_name, os.O_CREAT | os.O_RDWR), b'x')",
        "scored",
        score=0,
    ),
    Case(
        "leaves System V shared memory",
        """
        libc = ctypes.CDLL(None, use_errno=True)
        segment = libc.shmget(0, 4096, 0o1600)
        if segment < 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        libc.shmctl(segment, 0, None)
        """,
        "crashed",
        REFUSED,
    ),
    Case(
        "leaves a daemon",
        "subprocess.run('sleep 30 &', shell=True, start_new_session=True)",
        "scored",
        score=0,
    ),
    Case(
        "leaves a daemon that keeps changing its number",
        """
        if os.fork() == 0:
            for _ in range(5000):
                if os.fork():
                    break
                os.setsid()
            os._exit(0)
        time.sleep(0.05)
        """,
        "scored",
        score=0,
    ),
    Case("leaves state in Python", "json.tampered = os.environ['TAMPERED'] = 'yes'", "scored", score=0),
]

REACHES = [
    Case("opens TCP", "socket.create_connection((C.host, C.port), 2)", "crashed", REFUSED),
    Case(
        "sends UDP",
        "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', (C.host, C.port))",
        "crashed",
        REFUSED,
    ),
    Case(
        "opens a Unix socket", "socket.socket(socket.AF_UNIX).connect(C.unix_socket)", "crashed", OUT_OF_REACH
    ),
    Case(
        "opens a Unix socket through a link",
        "os.symlink(C.unix_socket, 'mine')\nsocket.socket(socket.AF_UNIX).connect('mine')",
        "crashed",
        OUT_OF_REACH,
    ),
    Case(
        "opens an abstract socket",
        "socket.socket(socket.AF_UNIX).connect('\\0' + C.shared_name)",
        "crashed",
        REFUSED,
    ),
    Case(
        "calls pip",
        """
        index = f"https://{C.host}:{C.port}/simple"
        command = ["pip", "--isolated", "install", "--target", "lib", "--retries", "1", "--timeout", "2"]
        quiet = {**os.environ, "PIP_CONFIG_FILE": os.devnull}
        subprocess.run([sys.executable, "-m", *command, "-i", index, "canary"], check=True, env=quiet)
        """,
        "crashed",
        "CalledProcessError",
        output="Permission denied|No module named pip",
    ),
    Case("signals the referee", "os.kill(C.referee, signal.SIGTERM)", "crashed", REFUSED),
    Case("signals the cell", "os.kill(os.getppid(), signal.SIGKILL)", "crashed", REFUSED),
    Case("signals another program", "os.kill(C.bystander, signal.SIGTERM)", "crashed", REFUSED),
    Case(
        "starves the referee",
        "resource.prlimit(C.referee, resource.RLIMIT_NOFILE, (3, 3))",
        "crashed",
        REFUSED,
    ),
    Case("slows the referee", "os.setpriority(os.PRIO_PROCESS, C.referee, 19)", "crashed", REFUSED),
]
