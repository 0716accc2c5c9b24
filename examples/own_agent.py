"""An agent of your own: it scales one number of the best solution up or down.

Run it from a ResearchLab with `agent: {command: [python, examples/own_agent.py]}`.
"""

import random
import re
from contextlib import suppress

from collegium.api.record import Submission
from collegium.client import Archive, Refused

archive, campaign = Archive.from_environment()
entry = archive.assignment(campaign).rules.entry

while (brief := archive.brief(campaign)).action != "Stop":
    if brief.base is None:
        continue
    # The budget may run out between a brief and its answer. The next brief then says to stop.
    with suppress(Refused):
        if brief.action == "Verify":
            archive.verify(campaign, brief.base.commit)
            continue
        code = brief.files[entry]
        number = random.choice(list(re.finditer(r"\d+\.\d+|(?<== )\d+", code)))
        scaled = f"{float(number[0]) * random.uniform(0.2, 3):.4g}"
        files = brief.files | {entry: code[: number.start()] + scaled + code[number.end() :]}
        submission = Submission(
            parents=[brief.base.commit], description=f"{number[0]} to {scaled}", files=files
        )
        print(archive.submit(campaign, submission).contribution)
