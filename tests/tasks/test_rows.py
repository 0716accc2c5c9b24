import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from collegium.tasks import TaskError
from collegium.tasks.limits import MAX_ITEMS
from collegium.tasks.rows import read_rows

CLEAN = 'name,question,dose\nA,"What, then?",1.5\nB,"One\n\ntwo",2\nC,"Café ""noir""",3\n'
ROWS = [
    {"name": "A", "question": "What, then?", "dose": "1.5"},
    {"name": "B", "question": "One\n\ntwo", "dose": "2"},
    {"name": "C", "question": 'Café "noir"', "dose": "3"},
]
SEMICOLONS = 'name;question;dose\nA;What, then?;1.5\nB;"One\n\ntwo";2\nC;"Café ""noir""";3\n'
AS_SAVED = {
    "clean": CLEAN,
    "a byte order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line break": CLEAN.rstrip(),
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "Excel's sep line": "sep=;\n" + SEMICOLONS,
    "blank lines": "\n" + CLEAN.replace("1.5\n", "1.5\n\n,,\n  \n") + "\n\n",
    "a title": "Doses of 2024\n\n" + CLEAN,
    "a padded title": "Doses,,\nSecond line,,\n" + CLEAN,
    "a title with a comma over semicolons": "Doses, by name\n" + SEMICOLONS,
    "spaces": CLEAN.replace("name,question,", " name , question, ").replace("A,", "A , "),
    "trailing delimiters": CLEAN.replace("dose\n", "dose,\n").replace("1.5\n", "1.5,\n"),
    "a repeated header": CLEAN.replace("1.5\n", "1.5\nname,question,dose\n"),
    "row numbers": "," + CLEAN.replace("\nA", "\n0,A").replace("\nB", "\n1,B").replace("\nC", "\n2,C"),
}


def read(name, text):
    return read_rows(name, text.encode(), [])


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_table_reads_the_same_however_it_was_saved(form):
    assert read("items.csv", AS_SAVED[form]) == ROWS


def test_decimal_commas_are_not_taken_for_delimiters():
    assert read("a.csv", "x;y\n1,5;2,5\n3,5;4,5\n") == [{"x": "1,5", "y": "2,5"}, {"x": "3,5", "y": "4,5"}]


def test_one_column_keeps_its_semicolons_and_its_first_row():
    rows = read("a.CSV", "question\nWhy?\nThis; or that?\nHow?\n")
    assert [row["question"] for row in rows] == ["Why?", "This; or that?", "How?"]


def test_spaces_inside_quotes_and_leading_zeros_are_kept():
    assert read("a.csv", 'prompt,code\n"It is ",007\n') == [{"prompt": "It is ", "code": "007"}]


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        ("Doses\n" + CLEAN, "line 1: skipped as a title: 'Doses'"),
        (CLEAN + "Total,,6.5\n", "line 7: looks like a row of totals"),
        (CLEAN.replace("dose\n", "dose\n,,mg\n"), "line 2: looks like a row of units"),
    ],
)
def test_a_line_that_may_not_be_an_item_is_named(text, notice):
    notices = []
    read_rows("a.csv", text.encode(), notices)
    assert [notice in each for each in notices] == [True]


@pytest.mark.parametrize(
    "text",
    [
        '{"q": "a\u2028b", "n": 1}\n{"q": "c", "n": 2.5}\n',
        '\ufeff\r\n{"q": "a\u2028b", "n": 1}\r\n\r\n{"q": "c", "n": 2.5}',
        '[{"q": "a\u2028b", "n": 1},\n {"q": "c", "n": 2.5}]',
        '{\n "q": "a\u2028b",\n "n": 1\n}\n{\n "q": "c",\n "n": 2.5\n}',
    ],
)
@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_json_is_read_as_lines_or_as_a_list(name, text):
    assert read(name, text) == [{"q": "a\u2028b", "n": 1}, {"q": "c", "n": 2.5}]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", CLEAN + "D,one, two,4\n", "line 7: line 1 names 3 columns, but this has 4"),
        ("a.csv", CLEAN + "D,4\n", "line 7: line 1 names 3 columns, but this has 2"),
        ("a.csv", CLEAN + 'D,"open,4\nE,e,5\n', "line 7: a quoted value does not end"),
        ("a.csv", CLEAN + "Source: a survey,,\n", "line 7: one value alone"),
        ("a.csv", "a,b,a\n1,2,3\n", "line 1: two columns are named 'a'"),
        ("a.csv", "a,,c\n1,2,3\n", "line 1: column 2 has no name"),
        ("a.csv", "1,2.5\n3,4\n", "line 1: only numbers where the header should be"),
        ("a.csv", "a,b\n", "has no items"),
        ("a.csv", "", "has no items"),
        ("a.csv", CLEAN.encode("cp1252"), "line 6: not UTF-8"),
        ("a.csv", CLEAN.encode("utf-16"), "line 1: not UTF-8"),
        ("a.docx", "PK", "items are read from .jsonl, .json, .ndjson, .csv, .tsv"),
        ("a.xlsx", "PK", "cannot be read as a workbook"),
        ("a.jsonl", '{"a": 1}\n\n{"a": 2,}\n', "line 3: not valid JSON"),
        ("a.jsonl", '{"a": 1}\n{"a": 2\n{"a": 3}\n', "starts on line 2"),
        ("a.jsonl", '{"a": 1}\n{"a": NaN}\n', "line 2: NaN is not a JSON number"),
        ("a.jsonl", '{"a": 1e999}\n', "line 1: 1e999 is not a JSON number"),
        ("a.jsonl", '{"a": 1, "a": 2}\n', "line 1: 'a' is given twice"),
        ("a.jsonl", '{"a": "\\ud800"}\n', "line 1: a text holds half of a surrogate pair"),
        ("a.jsonl", '{"a": [["\\ud800"]]}\n', "line 1: a text holds half of a surrogate pair"),
        ("a.jsonl", '{"a": 1}\n"text"\n', "line 2: item 2 is"),
        ("a.json", '{"data": [{"a": 1}, {"a": 2}]}', "its items under 'data'"),
        ("a.json", "[" * 100_000, "line 1"),
        ("a.csv", "a\n" + "x\n" * (MAX_ITEMS + 1), "over 200,000 items"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_is_refused_with_its_line_and_the_cause(name, content, message):
    with pytest.raises(TaskError) as refusal:
        read_rows(name, content.encode() if isinstance(content, str) else content, [])
    assert str(refusal.value).startswith(name)
    assert message in str(refusal.value)


CELLS = st.text(alphabet='ab ,;\t"\né', max_size=6).map(lambda text: f"x{text}y")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_whatever_a_csv_writer_wrote_is_read_back(rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("p", "q", "r"), *rows])
    assert read("a.csv", text.getvalue()) == [dict(zip("pqr", row, strict=True)) for row in rows]
