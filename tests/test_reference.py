"""The pages under docs/reference/ say what the code says, and leave nothing undescribed."""

import pytest

from docs.reference import commands, fields, helm_values
from docs.reference.pages import pages
from docs.reference.tables import SchemaReader, table, with_inner


def undescribed(rows):
    return [row.path for row in with_inner(rows) if not row.description]


def test_the_pages_are_up_to_date():
    stale = [path.name for path, text in pages().items() if path.read_text(encoding="utf-8") != text]
    assert not stale, "Run `make reference`, and commit the pages."


@pytest.mark.parametrize("model", fields.MODELS)
def test_every_field_has_a_docstring(model):
    assert undescribed(fields.rows(model)) == []


def test_every_helm_value_has_a_description_in_the_schema():
    assert undescribed(helm_values.rows()) == []


def test_every_command_argument_and_option_has_a_help_text():
    missing = []
    for name, command in commands.commands().items():
        if not command.help:
            missing.append(name)
        missing += [f"{name} {parameter.opts[0]}" for parameter in command.params if not parameter.help]
    assert missing == []


def test_a_table_shows_the_fields_inside_lists_and_maps_with_their_types_and_defaults():
    port = {"type": "integer", "minimum": 1, "maximum": 9000, "description": "This | that."}
    server = {"type": "object", "description": "A class.", "properties": {"port": port}, "required": ["port"]}
    reference = {"$ref": "#/$defs/Server"}
    properties = {
        "mode": {"anyOf": [{"enum": ["a", "b"]}, {"type": "null"}], "default": "a", "description": "Mode."},
        "spares": {"type": "array", "items": reference, "description": "Spares."},
        "named": {"type": "object", "additionalProperties": reference, "description": "Named."},
        "main": reference,
    }
    rows = SchemaReader({"properties": properties, "$defs": {"Server": server}}).rows({"main": {"port": 80}})
    assert table(rows).splitlines()[2:] == [
        "| `mode` | `a` or `b` | `a` | Mode. |",
        "| `spares` | list of objects |  | Spares. |",
        r"| `spares[].port` | integer, 1 to 9,000 | required | This \| that. |",
        "| `named` | map |  | Named. |",
        r"| `named.NAME.port` | integer, 1 to 9,000 | required | This \| that. |",
        "| `main` | object |  |  |",
        r"| `main.port` | integer, 1 to 9,000 | `80` | This \| that. |",
    ]
    assert undescribed(rows) == ["main"]
