"""Tables in the formats that people have them in."""

import io
import random
import zipfile

import openpyxl


def as_workbook(sheets, hidden=(), merged=()):
    """`sheets` has the rows under each sheet's name."""
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()


def as_zip(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def plots(count, seed=0):
    """A header and rows. The harvest rises with the water, in more steps than a shallow forest has."""
    rng = random.Random(seed)
    rows = [["water", "soil", "harvest"]]
    for _ in range(count):
        water, soil = round(rng.uniform(0, 100), 3), rng.choice(["clay", "sand"])
        rows.append([water, soil, round(2 * water + 30 * (soil == "clay"), 2)])
    return rows


def as_open_document(rows):
    def cell(value):
        kind = 'office:value-type="string"'
        if not isinstance(value, str):
            kind = f'office:value-type="float" office:value="{value}"'
        return f"<table:table-cell {kind}><text:p>{value}</text:p></table:table-cell>"

    table = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "manifest")
    )
    sheet = f'<office:spreadsheet><table:table table:name="S">{table}</table:table></office:spreadsheet>'
    body = f"<office:body>{sheet}</office:body>"
    return as_zip(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": f"<manifest:manifest {spaces}/>",
            "content.xml": f"<office:document-content {spaces}>{body}</office:document-content>",
        }
    )
