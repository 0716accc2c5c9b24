"""A container's resources: what a manifest asks for, completed by the installation's defaults."""

from kubernetes.utils import parse_quantity

from collegium.api.kubernetes import Resources


def complete(asked: Resources | None, defaults: Resources) -> Resources:
    asked = asked or Resources()
    # As in a pod, a limit alone is also the request.
    requests = {name: amount for name, amount in defaults.requests.items() if name not in asked.limits}
    requests |= asked.requests
    limits = dict(defaults.limits)
    for name, amount in asked.requests.items():
        # Kubernetes refuses a request above its limit, and one for a device that has no limit.
        if "/" in name or (name in limits and parse_quantity(amount) > parse_quantity(limits[name])):
            limits[name] = amount
    return Resources(requests=requests, limits=limits | asked.limits)


def memory_limit(resources: Resources) -> int | None:
    amount = resources.limits.get("memory")
    return int(parse_quantity(amount)) if amount else None
