"""A program that reads a PDF on standard input, and prints its title and text, or a refusal, as JSON."""

import ctypes
import json
import re
import sys
from collections import Counter
from typing import Any

MAX_BYTES = 32 * 2**20
TOO_LARGE = "is larger than 32 MiB, which is the limit for a PDF."
MAX_PAGES = 300
MAX_CHARACTERS = 2_000_000
LEAST_LETTERS_A_PAGE = 10
STAMP_LETTERS, FIRST_PAGE_STAMP_LETTERS = 30, 400
"""The most letters of a scanned page, besides lines that most pages have. A page of prose has thousands."""
END_MARK_WITHIN_BYTES = 4096


def read(pdf: bytes) -> dict[str, str]:
    import pypdfium2
    from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

    # PDFium would open what is there of a file that was cut short, and say nothing of the rest.
    if b"%PDF" in pdf[:1024] and b"%%EOF" not in pdf.rstrip(b"\0")[-END_MARK_WITHIN_BYTES:]:
        return {"refusal": "is broken: its end is missing. Copy or download it again."}
    try:
        document = pypdfium2.PdfDocument(pdf)
        if len(document) > MAX_PAGES:
            return {"refusal": f"has {len(document)} pages, and the limit is {MAX_PAGES}."}
        pages = [_text_of(page) for page in document]
        is_scan = _is_scan(document, pages)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            return {"refusal": "is encrypted. Upload a copy that opens without a password."}
        return {"refusal": "is broken, or is not a PDF."}
    text = "\n\n".join(pages).strip()
    if _letters(text) < LEAST_LETTERS_A_PAGE * max(1, len(pages)):
        return {"refusal": "has no text: it looks scanned. Run it through OCR first."}
    if is_scan:
        return {
            "refusal": "has no text but a stamp on most pages: it looks scanned. Run it through OCR first."
        }
    if len(text) > MAX_CHARACTERS:
        return {"refusal": f"has more than {MAX_CHARACTERS:,} characters of text, which is the limit."}
    return {"title": document.get_metadata_value("Title").strip() or text.partition("\n")[0], "text": text}


def _text_of(page: Any) -> str:
    text: str = page.get_textpage().get_text_bounded()
    # PDFium marks a word that was hyphenated at the end of a line.
    return text.replace("\r\n", "\n").replace("\x02", "").replace("\ufffe", "")


def _is_scan(document: Any, pages: list[str]) -> bool:
    """Whether most pages are a picture with no more text than a stamp."""
    # Without their digits, "Page 1" and "Page 2" are one line.
    lines = [set(re.sub(r"\d+", "", text).splitlines()) for text in pages]
    counts = Counter(line for page in lines for line in page)
    on_most_pages = {line for line, count in counts.items() if count > max(1, len(pages) / 2)}
    scanned = 0
    for number, own in enumerate(lines):
        most_letters = STAMP_LETTERS if number else FIRST_PAGE_STAMP_LETTERS
        if _letters("".join(own - on_most_pages)) <= most_letters and _is_a_picture(document[number]):
            scanned += 1
    return scanned > len(pages) / 2


def _is_a_picture(page: Any) -> bool:
    """Areas are added up, since some scanners cut a page into strips."""
    covered = 0.0
    for shape in page.get_objects(max_depth=1):
        if _shows_a_picture(page, shape):
            left, bottom, right, top = shape.get_bounds()
            covered += (right - left) * (top - bottom)
    width, height = page.get_size()
    return bool(covered >= 0.4 * width * height)


def _shows_a_picture(page: Any, shape: Any) -> bool:
    from pypdfium2 import raw

    if shape.type == raw.FPDF_PAGEOBJ_FORM:
        return any(True for _ in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], form=shape))
    if shape.type == raw.FPDF_PAGEOBJ_PATH:
        # A frame is not filled, and some word processors lay a white sheet under every page.
        fill, stroke, colour = ctypes.c_int(), ctypes.c_int(), [ctypes.c_uint() for _ in "rgba"]
        raw.FPDFPath_GetDrawMode(shape, fill, stroke)
        raw.FPDFPageObj_GetFillColor(shape, *colour)
        return bool(fill.value) and any(part.value < 255 for part in colour[:3])
    return bool(shape.type == raw.FPDF_PAGEOBJ_IMAGE)


def _letters(text: str) -> int:
    return sum(map(str.isalpha, text))


if __name__ == "__main__":
    json.dump(read(sys.stdin.buffer.read()), sys.stdout)
