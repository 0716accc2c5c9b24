"""Ordinary scientific code, which has to work in confinement. Each program's solve() returns 30."""

STANDARD = {
    "threads": """
        from concurrent.futures import ThreadPoolExecutor

        def solve():
            with ThreadPoolExecutor(4) as pool:
                return sum(pool.map(lambda x: x * x, range(5)))
    """,
    "multiprocessing": """
        import multiprocessing

        def square(x):
            return x * x

        def solve():
            sums = set()
            for method in ("fork", "spawn", "forkserver"):
                with multiprocessing.get_context(method).Pool(2) as pool:
                    sums.add(sum(pool.map(square, range(5))))
            (total,) = sums
            return total
    """,
    "a manager and shared memory": """
        import multiprocessing
        from multiprocessing.shared_memory import SharedMemory

        def work(results, name, x):
            memory = SharedMemory(name)
            memory.buf[x] = x * x
            results.append(x)

        def solve():
            memory = SharedMemory(create=True, size=5)
            with multiprocessing.Manager() as manager:
                results = manager.list()
                arguments = [(results, memory.name, x) for x in range(5)]
                workers = [multiprocessing.Process(target=work, args=each) for each in arguments]
                [worker.start() for worker in workers]
                [worker.join() for worker in workers]
                return sum(memory.buf[x] for x in results)
    """,
    "a busy socket of its own": """
        import socket, threading, time

        def solve():
            listener = socket.socket(socket.AF_UNIX)
            listener.bind("socket")
            listener.listen(0)

            def tell(x):
                with socket.socket(socket.AF_UNIX) as connection:
                    connection.connect("socket")
                    connection.send(bytes([x * x]))

            for x in range(5):
                threading.Thread(target=tell, args=(x,)).start()
            time.sleep(0.1)
            return sum(listener.accept()[0].recv(1)[0] for _ in range(5))
    """,
    "signals to its own processes": """
        import os, signal, subprocess

        def solve():
            alone, grouped = (subprocess.Popen(["sleep", "30"], start_new_session=True) for _ in range(2))
            os.setpriority(os.PRIO_PROCESS, alone.pid, 19)
            os.sched_setaffinity(alone.pid, os.sched_getaffinity(0))
            alone.terminate()
            os.killpg(grouped.pid, signal.SIGTERM)
            return -alone.wait() - grouped.wait()
    """,
    "temporary files": """
        import os, shutil, sqlite3, subprocess, tempfile

        def solve():
            with tempfile.TemporaryDirectory() as folder:
                database = sqlite3.connect(folder + "/data.db")
                database.executescript("pragma journal_mode=wal; create table t as select 30 as x")
                database.close()
                os.utime(folder + "/data.db", (5, 7))
                os.chmod(folder + "/data.db", 0o640)
                shutil.copytree(folder, "copy")
            subprocess.run("tar cf all.tar copy && rm -r copy && tar xf all.tar", shell=True, check=True)
            shutil.move("copy/data.db", "data.db")
            assert (os.stat("data.db").st_mtime, os.stat("data.db").st_mode & 0o777) == (7, 0o640)
            return sqlite3.connect("data.db").execute("select x from t").fetchone()[0]
    """,
    "naming a thread as CUDA does": """
        import subprocess, sys

        NAMING = "import os; print('cuda', file=open(f'/proc/self/task/{os.getpid()}/comm', 'w'), flush=True)"

        def solve():
            subprocess.run([sys.executable, "-c", NAMING], check=True)
            return 30
    """,
}

COMPILER = """
    import ctypes, subprocess

    def solve():
        open("sum.c", "w").write("int total(void) { return 20; } int main(void) { return 10; }")
        subprocess.run("cc -o sum sum.c && cc -shared -fPIC -o sum.so sum.c", shell=True, check=True)
        return subprocess.run("./sum").returncode + ctypes.CDLL("./sum.so").total()
"""

PACKAGES = {
    "joblib": """
        import numpy
        from joblib import Parallel, delayed

        def square(numbers, x):
            assert isinstance(numbers, numpy.memmap)
            return numbers[x] ** 2

        def solve():
            numbers = numpy.arange(500_000.0)
            return sum(Parallel(n_jobs=2)(delayed(square)(numbers, x) for x in range(5)))
    """,
    "a PyTorch data loader": """
        import torch
        from torch.utils.data import DataLoader, TensorDataset

        def solve():
            loader = DataLoader(TensorDataset(torch.arange(5.0)), batch_size=2, num_workers=2)
            return sum((batch**2).sum() for (batch,) in loader)
    """,
}

TORCHRUN = {
    "task.yaml": (
        "description: Two processes add their ranks.\nmetric: total\nsolution: [train.py]\ntimeout: 200s\n"
        "command: torchrun --standalone --nproc-per-node 2 train.py\nscore: 'total: (\\S+)'\n"
    ),
    "train.py": (
        "import torch\nimport torch.distributed as distributed\n\n"
        "distributed.init_process_group('gloo')\n"
        "total = torch.tensor(10.0 * (distributed.get_rank() + 1))\n"
        "distributed.all_reduce(total)\n"
        "if distributed.get_rank() == 0:\n    print('total:', total.item())\n"
        "distributed.destroy_process_group()\n"
    ),
}
