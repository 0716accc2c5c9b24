"""`collegium mcp`, with the official client, and the commands that call the same tools."""

import re
import sys

import anyio
from mcp import Client, StdioServerParameters

from tests.support import dial
from tests.support.workspace import Workspace, eventually


def test_a_persons_coding_agent_joins_a_running_campaign_and_the_finding_says_so(workspace):
    workspace.describe({"workflow": "Mutate", "replicas": 0}, budget={"experiments": 2})
    server = StdioServerParameters(
        command=sys.executable,
        args=["-P", "-m", "collegium_cli", "mcp", "--as", "helper"],
        cwd=workspace.folder,
        env=workspace.environment,
    )

    async def take_part():
        async with Client(server) as client:

            async def call(name, /, is_error=False, **arguments):
                result = await client.call_tool(name, arguments)
                assert result.is_error == is_error, result.content
                return result.content[0].text

            names = {tool.name for tool in (await client.list_tools()).tools}
            assert names == {
                "brief",
                "view",
                "show",
                "checkout",
                "probe",
                "submit",
                "verify",
                "search",
                "note",
            }
            assert "no .collegium folder" in await call("brief", is_error=True)
            with workspace.started() as process:
                eventually(lambda: workspace.status().phase == "Running")
                assert "call checkout, edit the solution" in await call("brief")
                assert f"The folder is {workspace.folder}/collegium-work." in await call("checkout")
                workspace.write({"solution.py": dial.solution(70)}, "collegium-work")
                workspace.collegium("tell", "Go higher.")
                probed = await call("probe", command="head -1 solution.py")
                assert re.fullmatch(r"LEVEL = 70\n\[Exit status 0.*\]\n.* owner: Go higher.", probed)
                assert "no tool 'shell'" in await call("shell", is_error=True, command="touch here")
                commit = (await call("submit", description="Higher"))[:8]
                assert "+LEVEL = 70" in await call("show", commit=commit)
                await call("note", text="Height matters.")
                assert "helper_guest insight: Height matters." in await call("view", name="recent")

                assert "+LEVEL = 70" in workspace.collegium("show", commit).stdout
                assert (
                    workspace.json("probe", "exit 3", "--folder", "collegium-work", status=1)["exitStatus"]
                    == 3
                )
                workspace.collegium("submit", "--verify", commit)
                return workspace.finish(process)

    (caveat,) = anyio.run(take_part).finding.caveats
    assert re.match(r"A guest took part \(.*helper_guest", caveat)
    assert caveat in workspace.collegium("status").stdout


def test_a_long_run_shows_each_line_once_while_it_runs(workspace):
    slow = "import time\nfor n in range(12):\n    print('epoch', n)\n    time.sleep(1)\n"
    workspace.describe({"workflow": "Mutate", "replicas": 0}, budget={"experiments": 1})
    follower = Workspace(workspace.folder / "follower")
    follower.folder.mkdir()
    with workspace.started():
        eventually(lambda: workspace.status().phase == "Running")
        workspace.collegium("checkout", "w")
        workspace.write({"solution.py": dial.solution(5) + slow}, "w")
        with follower.started("logs", "--follow", "--state", workspace.state.path) as following:
            assert "The baseline" in following.stdout.readline()
            workspace.collegium("submit", "w", "-m", "Slower")
            printed = following.communicate(timeout=120)[0]
    epochs = [int(number) for number in re.findall(r"run \d+ of \S+ \| epoch (\d+)", printed)]
    assert len(epochs) >= 3
    assert epochs == list(range(len(epochs)))
    assert printed.index("epoch 0") < printed.index("Slower")
