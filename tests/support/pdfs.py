"""PDFs as people bring them."""

import json
from io import BytesIO

import pypdfium2
import typst


def pdf(*pages):
    source = b"#for page in json(bytes(sys.inputs.pages)) { pagebreak(weak: true); page }"
    return typst.compile(source, sys_inputs={"pages": json.dumps(pages)})


def scanned():
    return typst.compile(b"#rect(width: 100%, height: 90%, fill: gray) 7")


def photographed(*pages):
    """Each page is one large picture, with its text laid over it, as a stamp or as OCR leaves it."""
    source = b"""
    #let grey = (encoding: "luma8", width: 2, height: 2)
    #set page(background: image(bytes((200, 190, 180, 170)), format: grey, width: 100%, height: 100%))
    #for page in json(bytes(sys.inputs.pages)) { pagebreak(weak: true); page }
    """
    return typst.compile(source, sys_inputs={"pages": json.dumps(pages)})


def encrypted():
    """Its trailer names a security handler whose password is not the empty one."""
    blank, saved = pypdfium2.PdfDocument.new(), BytesIO()
    blank.new_page(100, 100)
    blank.save(saved)
    handler = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(" + b"o" * 32 + b")/U(" + b"u" * 32 + b")>>/Root"
    head, _, tail = saved.getvalue().rpartition(b"/Root")
    return head + handler + tail


def text_of(content):
    return "\n".join(page.get_textpage().get_text_bounded() for page in pypdfium2.PdfDocument(content))
