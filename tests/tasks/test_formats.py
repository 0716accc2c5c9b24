"""Workbooks, Parquet, compressed files, and text with other separators and encodings."""

import bz2
import datetime
import gzip
import json
import lzma

import pyarrow
import pytest

from collegium.tasks import TaskError, load
from collegium.tasks.limits import MAX_CELLS, MAX_ITEMS, MAX_TABLE_BYTES
from collegium.tasks.local_items import with_items, with_only
from collegium.tasks.read_options import ReadOptions
from collegium.tasks.rows import read_rows, read_table
from tests.tasks.folders import as_parquet
from tests.tasks.tables import as_open_document, as_workbook, as_zip

TEXT = "name,dose\nCafé,1.5\nB,2\n"
CELLS = [["name", "dose"], ["Café", 1.5], ["B", 2]]
ROWS = [{"name": "Café", "dose": "1.5"}, {"name": "B", "dose": "2"}]
TYPED = [{"name": "Café", "dose": 1.5}, {"name": "B", "dose": 2.0}]
SAVED = {
    "a.ods": (as_open_document(CELLS), {}),
    "a.csv.gz": (gzip.compress(TEXT.encode()), {}),
    "a.CSV.BZ2": (bz2.compress(TEXT.encode()), {}),
    "a.csv.xz": (lzma.compress(TEXT.encode()), {}),
    "a.csv.zst": (pyarrow.compress(TEXT.encode(), "zstd", asbytes=True), {}),
    "a.zip": (as_zip({"data/b.csv": TEXT, "__MACOSX/data/._b.csv": "x"}), {}),
    "a.jsonl.gz": (gzip.compress("\n".join(map(json.dumps, TYPED)).encode()), {}),
    "a.parquet": (as_parquet(TYPED), {}),
    "index.parquet": (as_parquet([row | {"__index_level_0__": n} for n, row in enumerate(TYPED)]), {}),
    "a.xlsx": (as_workbook({"Doses": CELLS}), {}),
    "title.xlsx": (as_workbook({"Doses": [["Doses of 2024"], [], *CELLS]}), {}),
    "margin.xlsx": (as_workbook({"Doses": [[], *([None, *row] for row in CELLS)]}), {}),
    "spare.xlsx": (as_workbook({"Empty": [], "Doses": CELLS, "Lists": [["x"]]}, hidden=["Lists"]), {}),
    "notes.xlsx": (as_workbook({"Read me": [["From the ward"]], "Doses": CELLS}), {}),
    "two.xlsx": (as_workbook({"Old": [["x", "y"], [1, 2]], "Doses": CELLS}), {"sheet": "Doses"}),
    "tabs.txt": (TEXT.replace(",", "\t").encode(), {}),
    "commas.txt": (TEXT.encode(), {}),
    "pipes.csv": (TEXT.replace(",", "|").encode(), {}),
    "titled-pipes.csv": (b"Doses\n\n" + TEXT.replace(",", "|").encode(), {}),
    "tildes.data": (TEXT.replace(",", "~").encode(), {"separator": "~"}),
    "aligned.txt": (TEXT.replace(",", "   ").encode(), {"separator": "space"}),
    "escaped.csv": (TEXT.replace(",", "\t").encode(), {"separator": "\\t"}),
    "windows.csv": (TEXT.encode("cp1252"), {"encoding": "windows-1252"}),
    "unicode.txt": (TEXT.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"), {"encoding": "utf-16"}),
    "marked.csv": (TEXT.encode("utf-8-sig"), {"encoding": "utf8"}),
    "write.csv": ('"","name","dose"\n"Mazda RX4","Café",1.5\n"Valiant","B",2\n'.encode(), {}),
    "write.table.txt": ('"name" "dose"\n"1" "Café" 1.5\n"2" "B" 2\n'.encode(), {"separator": " "}),
    "genes.tsv": ("name\tdose\nTP53\tCafé\t1.5\nMYC\tB\t2\n".encode(), {}),
}


def read(name, content, notices=None, **options):
    content = content.encode() if isinstance(content, str) else content
    return read_table(name, content, [] if notices is None else notices, ReadOptions(prefix="--", **options))


@pytest.mark.parametrize("name", SAVED)
def test_a_table_reads_the_same_in_every_format(name):
    content, options = SAVED[name]
    assert read(name, content, **options) == ROWS


def test_a_workbooks_values_are_the_text_that_a_person_typed():
    day, moment = datetime.date(2024, 2, 1), datetime.datetime(2024, 2, 1, 9, 30)
    cells = [["code", 2024, "day", "at", "ill", "ratio"], ["007", 5.05e-150, day, moment, True, "#DIV/0!"]]
    assert read("a.xlsx", as_workbook({"S": cells})) == [
        {"code": "007", "2024": "5.05e-150", "day": "2024-02-01", "at": "2024-02-01 09:30:00"}
        | {"ill": "TRUE", "ratio": ""}
    ]


def test_a_cell_that_is_merged_downwards_belongs_to_each_of_its_rows():
    content = as_workbook({"S": [["ward", "dose"], ["A", 1], [None, 2], [None, 3]]}, merged=["A2:A3"])
    assert [row["ward"] for row in read("a.xlsx", content)] == ["A", "A", ""]


def test_parquet_items_keep_their_types():
    rows = [{"n": 1, "options": ["a", "b"], "x": None}]
    assert read_rows("a.parquet", as_parquet(rows), []) == rows


def test_json_rows_with_different_keys_become_one_table():
    assert read("a.jsonl", '{"a": 1}\n{"b": [2]}') == [{"a": "1", "b": ""}, {"a": "", "b": "[2]"}]


def test_quotes_in_a_tsv_that_quotes_nothing_are_text():
    notices = []
    rows = read("a.tsv", 'review\tstars\n"Great" film\t5\n"Dull\t1\n"So so"\t3\n', notices)
    assert [row["review"] for row in rows] == ['"Great" film', '"Dull', '"So so"']
    assert "kept as text" in notices[0]


def test_one_column_of_formulas_is_not_split_at_its_bars():
    assert read("a.csv", "problem\n|x| = 1\n|y| = 2\n") == [{"problem": "|x| = 1"}, {"problem": "|y| = 2"}]


def test_two_separators_that_fit_alike_are_named_with_the_option():
    text, notices = "weight, kg;dose\n1,5;2\n2,5;3\n", []
    read("a.csv", text, notices)
    assert "both ',' and ';'" in notices[0] and "give --separator" in notices[0]
    assert read("a.csv", text, separator=";")[0] == {"weight, kg": "1,5", "dose": "2"}


def test_an_option_that_has_no_effect_is_named():
    notices = []
    read("a.csv", TEXT, notices, sheet="Doses")
    assert notices == ["a.csv: --sheet means nothing for a .csv file, and was ignored"]


REFUSED = {
    "line 2: not UTF-8 text; give --encoding": ("a.csv", TEXT.encode("cp1252"), {}),
    "line 1: not UTF-8 text; give --encoding": ("a.csv", TEXT.encode("utf-16"), {}),
    "a zero byte, so not UTF-8 text; give --encoding": ("a.csv", "a,b\n1,2".encode("utf-16-le"), {}),
    "there is no encoding 'klingon'": ("a.csv", TEXT, {"encoding": "klingon"}),
    "there is no encoding 'zip'": ("a.csv", TEXT, {"encoding": "zip"}),
    "--separator: '::' cannot separate": ("a.csv", TEXT, {"separator": "::"}),
    "give --separator if it is text": ("a.data", TEXT, {}),
    "several sheets; give --sheet one of: A, B": ("a.xlsx", as_workbook({"A": CELLS, "B": CELLS}), {}),
    "no sheet 'C'; give --sheet one of: A": ("a.xlsx", as_workbook({"A": CELLS}), {"sheet": "C"}),
    "a.xlsx has no items": ("a.xlsx", as_workbook({"A": []}), {}),
    "line 3: two columns are named 'a'": ("a.xlsx", as_workbook({"A": [[], [], ["a", "a"], [1, 2]]}), {}),
    "cannot be read as a workbook": ("a.xlsx", as_workbook({"A": CELLS})[:-200], {}),
    "cannot be unpacked as .gz": ("a.csv.gz", gzip.compress(TEXT.encode())[:-9], {}),
    "cannot be unpacked as .zst": ("a.csv.zst", TEXT, {}),
    "cannot be unpacked as .zip": ("a.zip", TEXT, {}),
    "holds 2 files": ("a.zip", as_zip({"a.csv": TEXT, "b.csv": TEXT}), {}),
    "cannot be read as items": ("a.parquet", TEXT, {}),
    "names 2 columns, but this has 3": ("a.csv", "id,dose\n1,2,5\n2,3,5\n", {}),
    "a quoted value does not end": ("a.tsv", '"a"\t"b"\n"x\t1\n"y"\t2\n', {}),
    "column 1 has no name": ("a.csv", ",a\nx,1\nx,2\n", {}),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_file_that_cannot_be_read_is_refused_with_the_mend(message):
    name, content, options = REFUSED[message]
    with pytest.raises(TaskError) as refusal:
        read(name, content, **options)
    assert message in str(refusal.value)


def test_a_small_file_that_stands_for_too_much_is_refused():
    with pytest.raises(TaskError, match="holds over 128 MiB"):
        read("a.csv.gz", gzip.compress(bytes(MAX_TABLE_BYTES + 1), 1))
    with pytest.raises(TaskError, match="over 200,000 items"):
        read("a.parquet", as_parquet([{"a": 1}] * (MAX_ITEMS + 1)))
    with pytest.raises(TaskError, match=f"over {MAX_CELLS:,} values"):
        read("a.jsonl", "".join(f'{{"key {n}": 1}}' for n in range(5000)))


def task(items, files):
    settings = {"description": "Guess the dose.", "items": {"sealed": 0} | items}
    return {"task.yaml": json.dumps(settings).encode(), "solution.py": b"", "evaluator.py": b""} | files


def rows_of(items):
    return sorted((item.row for item in items), key=lambda row: row["dose"])


@pytest.mark.parametrize("name", ["two.xlsx", "a.csv.gz", "windows.csv", "tildes.data"])
def test_task_yaml_takes_the_same_formats_and_settings(name):
    content, options = SAVED[name]
    loaded = load(task({"file": name} | options, {name: content}))
    assert rows_of(loaded.model_validate_json(loaded.model_dump_json()).development) == ROWS


def test_a_sheet_may_be_named_by_a_number_and_a_sealed_file_may_be_compressed():
    files = {"a.xlsx": as_workbook({"2023": [["x"]], "2024": CELLS}), "b.csv.bz2": bz2.compress(b"dose\n9\n")}
    loaded = load(task({"file": "a.xlsx", "sheet": 2024, "sealed": "b.csv.bz2"}, files))
    assert (rows_of(loaded.development), rows_of(loaded.sealed)) == (ROWS, [{"dose": "9"}])


def test_an_error_in_a_task_names_task_yamls_setting():
    with pytest.raises(TaskError, match=r"give items\.encoding"):
        load(task({"file": "a.csv"}, {"a.csv": TEXT.encode("cp1252")}))
    with pytest.raises(TaskError, match="remove encoding"):
        load(task({"huggingface": {"dataset": "a/b"}, "encoding": "utf-16"}, {}))


def test_items_that_replace_a_tasks_own_are_not_read_with_its_settings(tmp_path):
    files = task({"file": "a.csv", "encoding": "utf-16"}, {"a.csv": TEXT.encode("utf-16")})
    assert rows_of(load(with_only(files, load(files).development)).development) == ROWS
    path = tmp_path / "v1.2.csv.gz"
    path.write_bytes(gzip.compress(TEXT.replace(",", "~").encode()))
    assert rows_of(load(with_items(files, path, ReadOptions(separator="~"))).development) == ROWS
