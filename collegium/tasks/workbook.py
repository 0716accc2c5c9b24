"""Reads one sheet of an Excel or OpenDocument workbook into records."""

from io import BytesIO
from zipfile import BadZipFile, ZipFile, is_zipfile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from collegium.tasks.cells import as_text
from collegium.tasks.errors import TaskError
from collegium.tasks.grid import MAX_TITLES, GridRecord
from collegium.tasks.limits import MAX_WORKBOOK_BYTES, check_cell_count, check_item_count
from collegium.tasks.read_options import ReadOptions


def read_workbook(name: str, content: bytes, options: ReadOptions, notices: list[str]) -> list[GridRecord]:
    """The rows that are not blank, under the numbers that a spreadsheet shows for them."""
    try:
        _check_unpacked_size(name, content)
        sheet = _choose_sheet(name, CalamineWorkbook.from_filelike(BytesIO(content)), options, notices)
    except (CalamineError, BadZipFile) as error:
        raise TaskError(
            f"{name} cannot be read as a workbook: {error}; "
            "save it again as .xlsx or CSV, with no password and nothing outside the table"
        ) from None
    if sheet is None or sheet.start is None:
        return []
    check_item_count(name, sheet.height - MAX_TITLES)
    check_cell_count(name, sheet.height * sheet.width)
    top, left = sheet.start
    rows = [
        [cell.strip() if isinstance(cell, str) else as_text(cell) for cell in row]
        for row in sheet.to_python()
    ]
    # A cell that is merged down several rows is shown in each, but stored in the first alone.
    for (first, column), (last, _) in _merged_ranges(sheet):
        if first >= top and 0 <= column - left < sheet.width:
            for row in filter(any, rows[first - top + 1 : last - top + 1]):
                row[column - left] = rows[first - top][column - left]
    return [GridRecord(number, cells) for number, cells in enumerate(rows, top + 1) if any(cells)]


def _merged_ranges(sheet: CalamineSheet) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    try:
        return sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        return []


def _load_sheet(workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    """The library cannot tell which cells of an OpenDocument file are merged."""
    try:
        return workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return workbook.get_sheet_by_name(name, load_merged_cells=False)


def _check_unpacked_size(name: str, content: bytes) -> None:
    entries = ZipFile(BytesIO(content)).infolist() if is_zipfile(BytesIO(content)) else []
    if sum(entry.file_size for entry in entries) > MAX_WORKBOOK_BYTES:
        raise TaskError(f"{name} unpacks to over {MAX_WORKBOOK_BYTES >> 20} MiB; save the one sheet as CSV")


def _choose_sheet(
    name: str, workbook: CalamineWorkbook, options: ReadOptions, notices: list[str]
) -> CalamineSheet | None:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    option = f"{options.prefix}sheet"
    if options.sheet is not None:
        known = [sheet.name for sheet in sheets]
        if options.sheet not in known:
            raise TaskError(
                f"{name} has no sheet {options.sheet!r}; give {option} one of: {', '.join(known)}"
            )
        return _load_sheet(workbook, options.sheet)
    shown = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    filled = [sheet for sheet in (_load_sheet(workbook, one) for one in shown) if sheet.height]
    if len(filled) < 2:
        return filled[0] if filled else None
    longest = max(filled, key=lambda sheet: sheet.height)
    # A sheet of notes has one column.
    if longest.width == 1 or any(sheet.width > 1 for sheet in filled if sheet is not longest):
        raise TaskError(f"{name} has several sheets; give {option} one of: {', '.join(shown)}")
    notices.append(f"{name}: read the sheet {longest.name!r}, its only table; {option} names another")
    return longest
