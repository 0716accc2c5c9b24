"""The gateway: an OpenAI-compatible proxy that meters every call. It alone holds the providers' keys."""
