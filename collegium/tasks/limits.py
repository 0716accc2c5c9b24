"""How large a task may be. A task travels as JSON and is held in memory; bulk data belongs at $DATA."""

from collegium.tasks.errors import TaskError

MAX_FILES = 5_000
MAX_TASK_BYTES = 64 * 2**20
MAX_SOLUTION_FILES = 500
MAX_SOLUTION_BYTES = 2**20
MAX_ITEMS = 200_000


def check_task_size(sizes: dict[str, int]) -> None:
    if len(sizes) > MAX_FILES:
        raise TaskError(
            f"the task has over {MAX_FILES:,} files; list what it does not need in .gitignore, "
            "and put bulk data on a claim (sandbox.data), or locally behind --data"
        )
    if sum(sizes.values()) > MAX_TASK_BYTES:
        largest = max(sizes, key=sizes.__getitem__)
        raise TaskError(
            f"the task is over {MAX_TASK_BYTES >> 20} MiB ({largest} has {sizes[largest]:,} bytes); list "
            "large files in .gitignore, and put them on a claim (sandbox.data), or locally behind --data"
        )


def check_item_count(source: str, count: int) -> None:
    if count > MAX_ITEMS:
        raise TaskError(f"{source} has over {MAX_ITEMS:,} items; keep a sample of them")
