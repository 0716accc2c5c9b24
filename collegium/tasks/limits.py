"""How large a task may be. A task travels as JSON and is held in memory; bulk data belongs at $DATA."""

from collegium.tasks.errors import TaskError

MAX_FILES = 5_000
MAX_TASK_BYTES = 64 * 2**20
MAX_SOLUTION_FILES = 500
MAX_SOLUTION_BYTES = 2**20
MAX_ITEMS = 200_000
MAX_CELLS = 20_000_000
MAX_TABLE_BYTES = 128 * 2**20
"""Once unpacked. It is more than a task may hold, since a task may hold its items compressed."""
MAX_WORKBOOK_BYTES = 512 * 2**20
"""Once unpacked. A workbook's XML takes several times the room of its values."""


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


def check_cell_count(source: str, count: int) -> None:
    if count > MAX_CELLS:
        raise TaskError(
            f"{source} has over {MAX_CELLS:,} values; keep a sample of its rows, or fewer columns"
        )


def check_table_size(source: str, size: int) -> None:
    if size > MAX_TABLE_BYTES:
        raise TaskError(
            f"{source} holds over {MAX_TABLE_BYTES >> 20} MiB; keep a sample of its rows, or fewer columns"
        )
