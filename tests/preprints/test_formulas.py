import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from collegium.decisions.formulas import Formula, as_read, pieces
from collegium_archive.papers.formats.latex import latex
from collegium_archive.papers.formats.markdown import markdown
from collegium_archive.papers.formats.mathematics import as_latex, as_mathml
from collegium_archive.papers.formats.pdf import pdf
from tests.support import pdfs
from tests.support.formulas import SLY, UNFIT, USUAL, paper_with, scrambled


def formulas(texts):
    return [piece for text in texts for piece in pieces(text) if isinstance(piece, Formula)]


@pytest.mark.parametrize("written", USUAL)
def test_usual_mathematics_is_set(written):
    before, formula, after = pieces(f"So {written}.")
    assert (before, after, formula.is_block) == ("So ", ".", written.startswith(("$$", r"\[")))
    assert not set(as_read(written)) & set("*&\\")


@pytest.mark.parametrize("written", UNFIT)
def test_anything_else_stays_as_it_was_written(written):
    assert pieces(written) == [written]


def test_a_formula_is_written_anew_in_each_format():
    (formula,) = pieces(r"$\frac1n \sum_i x_i^2$")
    assert as_latex(formula.tree) == r"\frac{1}{n}\sum _{i}x_{i}^{2}"
    assert "<mfrac><mn>1</mn><mi>n</mi></mfrac>" in as_mathml(formula)


def test_the_page_gets_nothing_but_mathml():
    for formula in formulas(USUAL + SLY + scrambled(1000)):
        for element in ElementTree.fromstring(as_mathml(formula).replace("&nbsp;", " ")).iter():
            assert re.fullmatch("math|m[a-z]{1,10}", element.tag)
            assert element.keys() == [] or not {"href", "style", "src"} & set(element.keys())


def test_no_formula_makes_a_link_or_html_in_markdown_or_a_command_of_its_own_in_latex():
    document = paper_with(USUAL + SLY + scrambled(1000))
    tokens = MarkdownIt("commonmark").parse(markdown(document))
    kinds = {child.type for token in tokens for child in token.children or ()}
    assert kinds <= {"text", "em_open", "em_close"}
    assert not re.search(r"\\(input|write|def|href|color|style)|\^\^", latex(paper_with(USUAL + SLY + UNFIT)))


@pytest.mark.slow
def test_the_pdf_sets_every_formula_and_shows_the_rest_as_text():
    printed = pdfs.text_of(pdf(paper_with(USUAL + SLY + UNFIT[:6])))
    assert "𝛾" in printed and "∑" in printed
    assert r"\gamma" not in printed and r"\sum" not in printed
    assert all(text in printed for text in (*UNFIT[:6], '#read("/etc/hostname")'))
    assert len(formulas(scrambled(1000))) > 250
    assert pdf(paper_with(scrambled(1000))).startswith(b"%PDF")


def test_an_equation_is_a_block_and_a_matrixs_brackets_grow_also_inside_a_longer_formula():
    (formula,) = pieces(r"\begin{equation} A = \begin{pmatrix} a \\ b \end{pmatrix} x \end{equation}")
    assert formula.is_block
    assert r"A=\left( \begin{array}" in as_latex(formula.tree)
