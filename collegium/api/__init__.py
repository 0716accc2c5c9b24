"""Resources and wire types. Each lives in the module named for its subject."""

from collegium.api.base import CollegiumError
from collegium.api.campaign import Campaign
from collegium.api.lab import ResearchLab

__all__ = ["Campaign", "CollegiumError", "ResearchLab"]
