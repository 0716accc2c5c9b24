"""The preprint service: papers, their formats and their search."""
