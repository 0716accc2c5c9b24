"""A program that reads a PDF on standard input, and prints its title and text, or a refusal, as JSON."""

import json
import sys

MAX_BYTES = 32 * 2**20
TOO_LARGE = "is larger than 32 MiB, which is the limit for a PDF."
MAX_PAGES = 300
MAX_CHARACTERS = 2_000_000
LEAST_LETTERS_A_PAGE = 10
"""A scan may carry a page number or a stamp as text."""


def read(pdf: bytes) -> dict[str, str]:
    import pypdfium2
    from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

    try:
        document = pypdfium2.PdfDocument(pdf)
        if len(document) > MAX_PAGES:
            return {"refusal": f"has {len(document)} pages, and the limit is {MAX_PAGES}."}
        pages = [page.get_textpage().get_text_bounded() for page in document]
    except pypdfium2.PdfiumError as error:
        if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            return {"refusal": "is encrypted. Upload a copy that opens without a password."}
        return {"refusal": "is broken, or is not a PDF."}
    # PDFium marks a word that was hyphenated at the end of a line.
    text = "\n\n".join(pages).replace("\r\n", "\n").replace("\x02", "").replace("\ufffe", "").strip()
    if sum(map(str.isalpha, text)) < LEAST_LETTERS_A_PAGE * max(1, len(pages)):
        return {"refusal": "has no text: it looks scanned. Run it through OCR first."}
    if len(text) > MAX_CHARACTERS:
        return {"refusal": f"has more than {MAX_CHARACTERS:,} characters of text, which is the limit."}
    return {"title": document.get_metadata_value("Title").strip() or text.partition("\n")[0], "text": text}


if __name__ == "__main__":
    json.dump(read(sys.stdin.buffer.read()), sys.stdout)
