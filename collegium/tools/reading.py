"""The tools that read the record and the library."""

from pydantic import Field

from collegium.api.record import Node
from collegium.tools.base import CommitPrefix, Tool, ToolContext, ToolResult
from collegium.tools.texts import render
from collegium.views import ViewName

PAPERS = 3


class BriefTool(Tool):
    """Gives the task, what the campaign's strategy asks of you, and what has worked and failed so far."""

    def run(self, context: ToolContext) -> ToolResult:
        brief = context.brief()
        context.unheard(brief.messages)
        rules = context.assignment.rules if brief.base else None
        return ToolResult(
            render("brief", brief=brief, rules=rules, how=context.next_step(brief)), brief.to_json()
        )


class ViewTool(Tool):
    """Lists contributions of the campaign's record: results and notes, yours and others'."""

    name: ViewName = "leaders"
    limit: int = Field(default=20, ge=1, le=1000)

    def run(self, context: ToolContext) -> ToolResult:
        found = context.archive.view(context.uid, self.name, self.limit)
        nodes = [one for one in found if isinstance(one, Node)]
        text = render("view", nodes=nodes, tallies=[] if nodes else found)
        return ToolResult(text, [one.to_json() for one in found])


class ShowTool(Tool):
    """Shows one contribution: its figures, what its run printed, the items that it did worst on, and its
    change or its script."""

    commit: CommitPrefix
    """Its id, or the first characters of that."""

    def run(self, context: ToolContext) -> ToolResult:
        archive, uid, made = context.archive, context.uid, context.find(self.commit)
        patch = archive.patch(uid, made.commit, made.parents[0]).decode() if made.parents else ""
        items = archive.worst_items(uid, made.commit) if made.score is not None else []
        script = archive.script(uid, made.commit) if made.script else None
        document = {
            "contribution": made.to_json(),
            "patch": patch,
            "worstItems": [item.to_json() for item in items],
            "script": script and script.to_json(),
        }
        return ToolResult(render("show", made=made, patch=patch, items=items, script=script), document)


class SearchTool(Tool):
    """Finds notes, scripts, results and papers by meaning. Use it to learn whether an idea has been tried."""

    query: str = Field(min_length=1, max_length=4000)
    limit: int = Field(default=5, ge=1, le=50)

    def run(self, context: ToolContext) -> ToolResult:
        archive = context.archive
        matches = archive.search_record(context.uid, self.query, self.limit)
        hits = archive.search(context.assignment.namespace, self.query, limit=min(self.limit, PAPERS))
        document = {"record": [one.to_json() for one in matches], "papers": [hit.to_json() for hit in hits]}
        return ToolResult(render("search", matches=matches, hits=hits), document)
