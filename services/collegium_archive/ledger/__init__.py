"""The ledger: every model call, reserved before and settled after."""
