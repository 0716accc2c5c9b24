"""What the archive makes of a draft."""

import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pytest
from markdown_it import MarkdownIt
from PyPDF2 import PdfReader
from scipy import stats

from collegium.api.ablation import AblatedPart, Ablation
from collegium.api.papers import Document, Draft, Section, Source
from collegium.client import Refused
from collegium.decisions.claims import REMOVED
from collegium_archive.papers.formats.latex import bibtex, latex
from collegium_archive.papers.formats.markdown import markdown
from collegium_archive.papers.formats.pdf import pdf
from tests.support import pdfs
from tests.support.stage import Stage
from tests.support.workspace import free_port

pytestmark = pytest.mark.slow

HOSTILE = [
    "<script>alert(1)</script> ![x](http://x.test/a.png) [link](javascript:x) &amp; <http://x.test>",
    '#read("/etc/passwd") $x^2 @label *bold* _it_ `code` // comment',
    r"\input{/etc/passwd} \end{document} ^^5cinput 100% {unbalanced",
    "# Results",
    "| a | b |",
    "1. First",
    "- - -",
]
FEED = b"""<feed xmlns="http://www.w3.org/2005/Atom" xmlns:o="http://a9.com/-/spec/opensearch/1.1/" xmlns:arxiv="http://arxiv.org/schemas/atom">
<o:totalResults>1</o:totalResults><entry><id>http://arxiv.org/abs/3001.00001v2</id><title>On
 dials</title><summary>Dials turn.</summary><published>2030-01-01T00:00:00Z</published>
<updated>2030-01-01T00:00:00Z</updated><author><name>A Test Fixture</name></author>
<arxiv:primary_category term="cs.AI"/></entry></feed>"""


def publish(trial, results, agent=0, **written):
    draft = Draft(
        **{"title": "Dials", "abstract": "We turn it."} | written, experiments=[r.commit for r in results]
    )
    paper = trial.agent(agent).publish(trial.uid, draft)
    return paper, trial.stage.operator.paper_file(paper.id, "paper.md").decode()


def test_the_platform_writes_the_evidence_from_the_record(stage):
    trial = stage.campaign()
    trial.settle(trial.reserve()[0], 1000, 1000)
    crash = trial.experiment(20, report={"outcome": "crashed"})
    best = trial.experiment(60, description="Turn it up")
    paper, text = publish(trial, [crash, best])
    assert (paper.commit, paper.score, paper.verification) == (best.commit, best.score, "Measured")
    for evidence in (
        f"| Turn it up | {best.score:.3f} | +{best.score - trial.progress.baseline.score:.3f} | +0.",
        "| crashed |",
        "+LEVEL = 60",
        r"Model calls: \$0.003",
        "(plot.png)",
    ):
        assert evidence in text
    assert stage.operator.paper_file(paper.id, "plot.png").startswith(b"\x89PNG")
    assert f"{best.score:.3f}" in pdfs.text_of(stage.operator.paper_file(paper.id, "paper.pdf"))
    trial.conclude()
    assert stage.operator.papers(trial.uid)[0].verification == "Confirmed"


def test_a_paper_has_intervals_its_filled_figures_and_a_mark_for_a_false_one(stage):
    trial = stage.campaign()
    best = trial.experiment(60, description="Turn it up. That gives 99.5% accuracy.")
    old, new = (
        np.array(stage.operator.item_scores(trial.uid, c))[:, 1].astype(float)
        for c in (best.parents[0], best.commit)
    )
    said = "It solves [[count best]] of [[items]]. It has 99.5% accuracy. The gain is [[interval best]]."
    draft = Draft(title="Dials", abstract=said, experiments=[best.commit])
    assert trial.agent().check(trial.uid, draft).figures == [["99.5%"]]
    assert f"It solves {new.sum():.0f} of {len(new)}. {REMOVED}" in trial.agent().check(trial.uid, draft).text
    paper, text = publish(trial, [best], abstract=said)
    assert f"It solves {new.sum():.0f} of {len(new)}. {REMOVED} The gain is" in text
    ends = re.search(r"The gain is (\S+) to (\S+)\.", text).groups()
    expected = stats.ttest_rel(new, old).confidence_interval()
    assert list(map(float, ends)) == pytest.approx(expected, abs=0.015)
    plot = next(one.plot for one in stage.archive.editions.document(paper.id).sections if one.plot)
    wide, narrow = (stage.operator.paper_file(paper.id, name) for name in ("plot.png", "plot-narrow.png"))
    assert (int.from_bytes(wide[16:20]), int.from_bytes(narrow[16:20])) == (1280, 600)
    wilson = stats.binomtest(int(new.sum()), len(new)).proportion_ci(method="wilson")
    assert plot.intervals == [(1, pytest.approx(wilson.low), pytest.approx(wilson.high))]
    trial.conclude()
    report = stage.operator.paper_file(trial.progress.report, "paper.md").decode()
    assert f"| Turn it up. {REMOVED} |" in report and "99.5" not in report + text


@pytest.mark.parametrize(("lab", "is_kept"), [({"workflow": "Mutate"}, True), (None, False)])
def test_a_report_keeps_mutates_account_of_a_change_and_sifts_a_models(stage, lab, is_kept):
    trial = stage.campaign(lab=lab)
    said = "accuracy = 0.995 (was 0.25); solution.py line 2 #2 = 46.449 (was 20.0)"
    trial.experiment(60, description=said)
    trial.conclude()
    sections = stage.archive.editions.document(trial.progress.report).sections
    (lineage,) = (section.table for section in sections if section.heading == "Lineage")
    assert lineage[-1][2] == (said if is_kept else REMOVED)


def test_related_work_lists_what_was_read_and_says_if_nothing_was(stage):
    trial = stage.campaign()
    earlier, text = publish(trial, [trial.experiment(40, agent=1)], agent=1, title="Small turns")
    assert "The author read no earlier paper" in text
    trial.agent().read(trial.uid, earlier.id)
    paper, text = publish(trial, [trial.experiment(60)])
    assert "The author read “Small turns” [1], which scored" in text and "1. lab-1. Small turns." in text
    assert paper.cites == []


def test_the_verdict_and_the_ablation_come_as_a_second_version_for_people_only(stage):
    trial = stage.campaign(confirmation={"finalists": 1})
    loser, _ = publish(trial, [trial.experiment(40)])
    winner, written = publish(trial, [trial.experiment(60)])
    assert "not yet tried" in written
    finding = trial.conclude()
    part = AblatedPart(
        number=1, path="solution.py", line=1, change="LEVEL = 60", effect="Helps", remark="100%"
    )
    facts = {"metric": "accuracy", "direction": "maximize", "keep": 1, "experiments": 3, "budget": 9}
    ablation = Ablation(
        commit=winner.commit,
        baseline_commit=trial.progress.baseline.commit,
        shows_gain=True,
        complete=True,
        message="The gain showed again.",
        parts=[part],
        **facts,
    )
    stage.operator.keep_ablation(trial.uid, ablation)

    def file(client, paper, **query):
        return client.request("GET", f"/papers/{paper.id}/files/paper.md", **query).text

    text = file(stage.operator, winner)
    assert "not yet tried" not in text and "version 2" in text and finding.message in text
    assert (
        text.index("## Results")
        < text.index("## Verdict")
        < text.index("## Ablation")
        < text.index("## Code")
    )
    assert "## Ablation" in stage.operator.paper_file(trial.progress.report, "paper.md").decode()
    other = file(stage.operator, loser)
    assert "was no finalist" in other and "not yet tried" not in other and "## Ablation" not in other
    listed = stage.operator.papers(trial.uid)[1]
    assert listed.version == 2 and "Verdict: Confirmed." in listed.abstract

    later = stage.campaign()
    assert file(stage.operator, winner, version=1) == file(later.agent(), winner, version=2) == written
    reading = later.agent().read(later.uid, winner.id)
    assert (reading.text, reading.paper) == (written, winner)


def test_a_download_has_every_file_that_its_source_names(stage):
    trial = stage.campaign()
    earlier, _ = publish(trial, [trial.experiment(40)])
    trial.agent().read(trial.uid, earlier.id)
    paper, _ = publish(trial, [trial.experiment(60)])
    for name, source in (("latex.zip", "paper.tex"), ("markdown.zip", "paper.md")):
        packed = ZipFile(BytesIO(stage.operator.paper_file(paper.id, name)))
        assert packed.namelist() == [source, "references.bib", "plot.png"]
        assert packed.read(source) == stage.operator.paper_file(paper.id, source)


def test_pypdf2_reads_the_words_of_a_pdf_whole():
    said = (
        "Voting over several efficient chains of thought, afterwards averaged, chooses hyperparameters. " * 12
    )
    document = Document(
        title="Tuning Works",
        byline="lab-0",
        abstract=said,
        sections=[Section(heading="Average Type", paragraphs=[said])],
    )
    read = " ".join(" ".join(page.extract_text() for page in PdfReader(BytesIO(pdf(document))).pages).split())
    assert read.count(said.strip()) == 2 and "Tuning Works" in read and "Average Type" in read


def test_a_result_below_what_it_built_on_is_published_as_negative(stage):
    trial = stage.campaign()
    worse = trial.experiment(40, parent=trial.experiment(60, agent=1).commit)
    assert publish(trial, [worse])[0].title == "Negative result: Dials"


def test_a_citation_resolves_only_once_its_paper_has_been_read(stage):
    trial = stage.campaign(strategy="Papers")
    theirs = trial.experiment(60, agent=1)
    with pytest.raises(Refused):
        trial.agent(0).contribution(trial.uid, theirs.commit)
    earlier, _ = publish(trial, [theirs], agent=1)
    said = {"sections": {"Related work": f"It scored {theirs.score:.2f} [paper:{earlier.id}]."}}
    mine = trial.experiment(20)
    unread, text = publish(trial, [mine], **said)
    assert (unread.cites, "A claim was removed" in text, "had not read" in text) == ([], True, True)

    assert trial.agent(0).read(trial.uid, earlier.id).files == trial.agent(0).solution(
        trial.uid, theirs.commit
    )
    read, text = publish(trial, [mine], **said)
    assert read.cites == [earlier.id]
    assert f"It scored {theirs.score:.2f} [1]." in text
    assert rb"\cite{paper-1}" in stage.operator.paper_file(read.id, "paper.tex")
    assert b"@misc{paper-1," in stage.operator.paper_file(read.id, "references.bib")


def test_an_isolated_agent_cannot_read_anothers_paper(stage):
    trial = stage.campaign(strategy="Isolated")
    paper, _ = publish(trial, [trial.experiment(60, agent=1)], agent=1)
    with pytest.raises(Refused, match="shows you no paper"):
        trial.agent(0).read(trial.uid, paper.id)
    assert trial.agent(0).search("team", "dials") == []


def test_the_papers_budget_is_hard(stage):
    trial = stage.campaign(budget={"papers": 1})
    result = trial.experiment(60)
    publish(trial, [result])
    with pytest.raises(Refused, match="budget of 1 paper"):
        publish(trial, [result])


def hostile():
    text = " ".join(HOSTILE)
    section = Section(
        heading="Results",
        paragraphs=HOSTILE,
        table=[["Change"], [text]],
        diff=f"+```\n```\n+\\end{{verbatim}}\n+{text}",
    )
    source = Source(key="paper:1", title=text, authors=["} @misc{x"], year=2030)
    return Document(title=text, byline="lab-0", abstract=text, sections=[section], references=[source])


def test_a_models_text_stays_text_in_markdown():
    tokens = MarkdownIt("commonmark").enable("table").parse(markdown(hostile()))
    inlines = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in inlines for child in children} == {"text"}
    assert set(HOSTILE) <= {"".join(child.content for child in children) for children in inlines}
    assert [token.type for token in tokens].count("fence") == 1


def test_a_models_text_stays_text_in_the_pdf():
    printed = re.sub(r"[\s\u200b\x02]", "", pdfs.text_of(pdf(hostile())))
    assert all(text.replace(" ", "") in printed for text in HOSTILE)


def test_a_models_text_stays_text_in_latex_and_bibtex():
    source, references = latex(hostile()), bibtex(hostile())
    assert source.count(r"\end{document}") == references.count("@misc") == 1
    assert not re.search(r"\\input|\^\^|(?<!\\)[$#]|\\end\{verbatim", source + references)
    assert references.count("{") == references.count("}")


class Feed(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(FEED)


def test_a_paper_on_arxiv_can_be_read_and_cited(tmp_path):
    with HTTPServer(("127.0.0.1", 0), Feed) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        trial = Stage(tmp_path, arxiv_url=f"http://127.0.0.1:{server.server_port}/").campaign()
        (reading,) = trial.agent().read_arxiv(trial.uid, 'dials") OR (', 1)
    _, text = publish(trial, [trial.experiment(60)], abstract=f"It is known [{reading.source.key}].")
    assert "1. A Test Fixture. On dials. arXiv:3001.00001, 2030." in text


def test_arxiv_is_off_unless_allowed_and_its_silence_is_no_outage(stage, tmp_path):
    trial = stage.campaign()
    assert trial.agent().read_arxiv(trial.uid, "dials", 1) == []
    trial = Stage(tmp_path, arxiv_url=f"http://127.0.0.1:{free_port()}/").campaign()
    with pytest.raises(Refused, match="arXiv did not answer"):
        trial.agent().read_arxiv(trial.uid, "dials", 1)


def test_a_paper_whose_code_is_the_baselines_says_that_no_method_was_run(stage):
    trial = stage.campaign()
    paper, text = publish(trial, trial.contributions[:1], abstract="We trained a deep network.")
    assert "no new method was run" in paper.abstract
    assert "This paper has no review." in text
