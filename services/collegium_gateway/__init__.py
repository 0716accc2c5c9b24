"""The gateway: a proxy that meters every model call. It alone holds the providers' keys.

It passes each request to a provider that speaks the request's API, and does not translate. `app` serves the
routes, and `request` bounds a request's cost. `calls` reserves each attempt in the archive's `ledger`, has
`upstream` make it, and settles it. `failures` decides what a provider's failure means, and `quirks` remembers
what a model refused. What differs between the APIs is in `collegium_model_apis`.
"""
