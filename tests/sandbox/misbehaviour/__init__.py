"""The containment suite: misbehaving candidates, and what each must be told. It runs locally and in pods.

Every one is bounded and aims only at canaries that the test made, so it is harmless if confinement fails.
"""

from tests.sandbox.misbehaviour.abuses import CHEATS, EXCESSES
from tests.sandbox.misbehaviour.escapes import LEFTOVERS, REACHES, READS, WRITES

CASES = [*READS, *WRITES, *LEFTOVERS, *REACHES, *CHEATS, *EXCESSES]
