"""Writes the definitions into each folder that is named."""

import sys
from pathlib import Path

from collegium_operator.crds.definitions import files

for folder in sys.argv[1:]:
    for name, text in files().items():
        Path(folder, name).write_text(text)
