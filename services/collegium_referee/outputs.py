"""Sends the files that a run left to the archive, and says why any was not kept."""

from __future__ import annotations

import os
from itertools import islice

from collegium_cell.server import MAX_OUTPUT_FILES
from collegium_referee.archive import ArchiveClient
from collegium_referee.candidate import ActiveRun
from collegium_referee.faults import fit
from collegium_referee.transport import ServiceUnreachable

MAX_BYTES = 8 * 2**30


def keep(archive: ArchiveClient, run: ActiveRun) -> list[str]:
    """The reasons name no file: a sealed run chooses the names, and could spell its items in them."""
    reasons, room = [], MAX_BYTES
    if run.lease.keep_outputs and run.rules["outputs"] and not run.outputs:
        reasons.append("the run left no file that `outputs` names")
    if len(run.outputs) > MAX_OUTPUT_FILES:
        reasons.append(f"a run keeps at most {MAX_OUTPUT_FILES} files; pack them into one")
    for name, file in islice(run.outputs.items(), MAX_OUTPUT_FILES):
        size = os.fstat(file.fileno()).st_size
        if size > room:
            reasons.append(f"a run keeps at most {MAX_BYTES // 2**30} GiB")
            continue
        try:
            status = archive.keep_output(run.lease, name, file)
        except ServiceUnreachable as error:
            reasons.append(fit(str(error), 500))
            continue
        if status < 300:
            room -= size
        else:
            reasons.append(
                "a file's name cannot be kept" if status == 422 else f"the archive answered {status}"
            )
    return list(dict.fromkeys(reasons))[:20]
