"""The objects that a campaign owns, each made by a plain function."""
