"""Resources and wire types. Each lives in the module named for its subject.

They are pydantic models, from which the CRDs and the archive's OpenAPI description are generated. Their names
are public. This is the lowest layer, and imports nothing else of Collegium. Start with `campaign.py` and
`lab.py`, the two resources that people write.
"""

from collegium.api.base import CollegiumError
from collegium.api.campaign import Campaign
from collegium.api.lab import ResearchLab

__all__ = ["Campaign", "CollegiumError", "ResearchLab"]
