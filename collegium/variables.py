"""Environment variables by which the archive is told what must not show in a command line."""

DATABASE_VARIABLE = "COLLEGIUM_DATABASE"
BLOBS_VARIABLE = "COLLEGIUM_BLOBS"
METRICS_TOKEN_VARIABLE = "COLLEGIUM_METRICS_TOKEN"
