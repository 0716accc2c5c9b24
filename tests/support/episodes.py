"""Scripts for a model that works with tools."""

from itertools import count

from collegium_model_apis import APIS
from tests.support.provider import Says

LESSON = "Lesson: A higher level solves more."


def tool(name, **arguments):
    return Says(tool=(name, arguments))


def shell(command, **more):
    return tool("shell", command=command, **more)


def set_level(level):
    return f"sed -i 's/^LEVEL = .*/LEVEL = {level}/' solution.py"


def turns(request):
    """Whichever API it came by."""
    is_of_messages = "system" in request or "input_schema" in (request.get("tools") or [{}])[0]
    return APIS["responses" if "input" in request else "messages" if is_of_messages else "chat"].turns(
        request
    )


def results(request):
    return [turn.text for turn in turns(request) if turn.role == "tool"]


def last_told(request):
    return turns(request)[-1].text


def steps(*replies, then=LESSON):
    """A script that takes these steps in every episode. Each is a reply, or a function of the request."""

    def script(request):
        done = len(results(request))
        reply = replies[done] if done < len(replies) and "ends now" not in last_told(request) else then
        return reply(request) if callable(reply) else reply

    return script


def investigator():
    """Each of its episodes sets a higher level on the dial task than any before, and submits it."""
    levels = count(40, 5)
    return steps(lambda _: shell(set_level(next(levels))), tool("submit", description="Raise the level"))
