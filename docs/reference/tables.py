"""Turns a JSON schema into Markdown tables, with a row for each field."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from collegium.api.scalars import DURATION_PATTERN, QUANTITY_PATTERN

Schema = dict[str, Any]

_PATTERN_TYPES = {DURATION_PATTERN: "duration", QUANTITY_PATTERN: "quantity"}
_MOST_ROWS_WITHOUT_HEADING = 3


@dataclass(frozen=True)
class Row:
    path: str
    """Such as `sandbox.data.public`. `[]` stands for any entry of a list, and `NAME` for any key of a map."""
    type: str
    default: str
    description: str
    inner: Sequence["Row"]
    """The fields inside this one."""


def with_inner(rows: Sequence[Row]) -> Iterator[Row]:
    """Each row, followed by all that are inside it."""
    for row in rows:
        yield row
        yield from with_inner(row.inner)


@dataclass(frozen=True)
class SchemaReader:
    root: Schema
    closed: Collection[str] = ()
    """Definitions whose fields are not listed, such as those that Kubernetes documents."""

    def rows(self, defaults: dict[str, Any] | None = None) -> list[Row]:
        """The schema's fields. `defaults` holds their default values, where the schema does not."""
        return self._rows(self.root, "", defaults or {})

    def _rows(self, node: Schema, path: str, defaults: Any) -> list[Row]:
        node = self._resolve(node)
        if "items" in node:
            return self._rows(node["items"], f"{path}[]", {})
        if entry := _map_entry(node):
            return self._rows(entry, f"{path}.NAME", {})
        rows = []
        for name, field in node.get("properties", {}).items():
            field = self._resolve(field)
            field_path = f"{path}.{name}" if path else name
            default = (defaults or {}).get(name, field.get("default"))
            inner = self._rows(field, field_path, default)
            if name in node.get("required", ()) and default is None:
                shown_default = "required"
            else:
                shown_default = "" if inner else _as_yaml(default)
            description = " ".join(field.get("description", "").split())
            rows.append(Row(field_path, self._type(field), shown_default, description, inner))
        return rows

    def _resolve(self, node: Schema) -> Schema:
        """Follows a reference, and drops the choice of null, which only says that a field is optional."""
        own = dict(node)
        if reference := own.pop("$ref", None):
            _, section, name = reference.split("/")
            definition = self._resolve(self.root[section][name])
            if name in self.closed:
                return {"type": definition["type"]} | own
            # A class's docstring is for programmers, and must not stand in for a field's description.
            definition.pop("description", None)
            return definition | own
        choices = [choice for choice in own.get("anyOf", ()) if choice != {"type": "null"}]
        if len(choices) == 1:
            del own["anyOf"]
            return self._resolve(choices[0]) | own
        return own | {"anyOf": choices} if choices else own

    def _type(self, node: Schema) -> str:
        node = self._resolve(node)
        if "enum" in node:
            return _either([f"`{choice}`" for choice in node["enum"]])
        if node.get("pattern") in _PATTERN_TYPES:
            return _PATTERN_TYPES[node["pattern"]]
        if "anyOf" in node:
            return _either([self._type(choice) for choice in node["anyOf"]])
        if "items" in node:
            entry = self._type(node["items"])
            return f"list of {entry}s" if entry.isalpha() else f"list of {entry}"
        if _map_entry(node):
            return "map"
        if isinstance(node["type"], list):
            return _either(node["type"])
        return f"{node['type']}{_range(node)}"


def _map_entry(node: Schema) -> Schema | None:
    """The schema of a map's values, or None if the node is not a map."""
    entry = node.get("additionalProperties")
    return entry if isinstance(entry, dict) and "properties" not in node else None


def _either(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} or {words[-1]}" if len(words) > 1 else words[0]


def _range(node: Schema) -> str:
    if "minimum" not in node:
        return ""
    if "maximum" not in node:
        return f", {node['minimum']:,} or more"
    return f", {node['minimum']:,} to {node['maximum']:,}"


def _as_yaml(value: object) -> str:
    """A default as one would write it in a file. Nothing is shown for an empty one."""
    if value in (None, "", [], {}):
        return ""
    # Inside a list, a scalar is dumped with no end-of-document marker.
    listed = yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=10_000)
    return f"`{listed.strip()[1:-1]}`".replace("'", '"')


def table(rows: Sequence[Row], *, defaults: bool = True) -> str:
    """One table of these rows and all that are inside them."""
    lines = [["Field", "Type", "Default", "Description"], ["---"] * 4]
    for row in with_inner(rows):
        lines.append([f"`{row.path}`", row.type, row.default, row.description.replace("|", r"\|")])
    if not defaults:
        lines = [[path, kind, description] for path, kind, _, description in lines]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def sections(rows: Sequence[Row], heading: str, *, defaults: bool = True) -> str:
    """A table of the small fields, and then a section for each large one. `heading` begins its title."""
    large = [row for row in rows if len(list(with_inner(row.inner))) > _MOST_ROWS_WITHOUT_HEADING]
    parts = [table([row for row in rows if row not in large], defaults=defaults)]
    for row in large:
        required = " It is required." if row.default == "required" else ""
        parts += [f"{heading} `{row.path}`", row.description + required, table(row.inner, defaults=defaults)]
    return "\n\n".join(parts)
