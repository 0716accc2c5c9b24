"""Prints the table of docs/performance.md. Run it on a machine that is doing nothing else."""

import argparse
import warnings
from importlib import import_module

from pydantic.warnings import UnsupportedFieldAttributeWarning

from benchmarks.performance.rows import HEADING

LOCAL = (
    "experiments",
    "sandbox",
    "shell",
    "timing",
    "search",
    "gateway",
    "history",
    "footprint",
    "processor",
    "stalls",
    "replicas",
)
CLUSTER = ("pods", "busy", "crowd")

parser = argparse.ArgumentParser(prog="python -m benchmarks.performance", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(LOCAL + CLUSTER)}")
parser.add_argument("--cluster", action="store_true", help="also use, and spoil, the kubeconfig's cluster")
flags = parser.parse_args()
known = LOCAL + CLUSTER if flags.cluster else LOCAL
if unknown := set(flags.names) - set(known):
    parser.error(f"choose among {', '.join(known)}, not {min(unknown)}; {', '.join(CLUSTER)} need --cluster")

warnings.filterwarnings("ignore", "You should not use the 'timeout' argument with the TestClient")
warnings.filterwarnings("ignore", category=UnsupportedFieldAttributeWarning)
print(HEADING)
for name in flags.names or known:
    for row in import_module(f"benchmarks.performance.{name}").measure():
        print(row, flush=True)
