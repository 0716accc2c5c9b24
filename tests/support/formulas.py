"""Mathematics as authors write it, and as they should not."""

from random import Random

from collegium.api.papers import Document, Section

USUAL = [
    r"$k(x,y)=\exp(-\gamma\|x-y\|^2)$",
    r"$$\hat{y} = \operatorname*{argmax}_{c} \frac{1}{n}\sum_{i=1}^n \mathbb{1}[y_i = c]$$",
    r"\(x \in \mathbb{R}^{64}\)",
    r"\[f(x) = \begin{cases} \sqrt[3]{x} & \text{if } x > 0 \\ 0 & \text{otherwise} \end{cases}\]",
    r"$\mathrm{Var}\left(\bar x\right) \le \sigma^2 / \sqrt{n}$",
    r"$\begin{pmatrix}1&2\\3&4\end{pmatrix} \mathbf{w}^\top \boldsymbol{\theta}$",
    r"$\binom{n}{k} \approx 10^{-3} \cdot \log_2 x'$",
    r"$C \in \{0.1, 1, 10\}$",
    r"$98.3\%$",
    r"$\mathcal{L}_{\text{val\_set}} \to \min$",
    r"$\left| a \right| \times \tilde{b} \pm \vec{v}$",
    r"$\hat{c} = \arg\max_c \operatorname{softmax}(z)_c \cdot \sgn(w)$",
    r"$$\begin{aligned} a &= \bigl(b + c\bigr) \nonumber \\ d &= \nicefrac12 \label{d} \end{aligned}$$",
    r"$\boxed{\textsc{Svm}}$",
]
UNFIT = [
    r"$\underbrace{a+b}_{c}$",
    r"$\input{/etc/hostname}$",
    r"$\href{javascript:alert(1)}{x}$",
    r"$\def\a{\a\a}\a$",
    r"$\newcommand{\a}{b}\a$",
    r"$\write18{touch x}$",
    r"$\frac{a}{b$",
    r"$x^1^2$",
    "$" + "{" * 200 + "x" + "}" * 200 + "$",
    "It costs $5, or $6 with tax.",
    "Read $DATA/$NAME.",
]
SLY = [
    r"$\text{<script>alert(1)</script>}$",
    r'$\text{#read("/etc/hostname")}$',
    r"$\text{[a](http://x.test) ^^5cinput} <b>$",
    r"$\style{color:red}{x} \color{red} \class{a}{b} &#x5c;input$",
]
_PARTS = [
    *r"x y 2 1.5 + - = < > , ' ( ) [ ] | ^ _ & \\ \, % # ~ * α é 日 { { } }".split(),  # noqa: SIM905
    *[r"\frac", r"\sqrt", r"\hat", r"\sum", r"\max", r"\left(", r"\right)", r"\left.", r"\text{a_b}"],
    *[r"\mathbf", r"\binom", r"\overline", r"\underbrace"],
    r"\begin{matrix}",
    r"\end{matrix}",
]


def scrambled(count):
    rng = Random(0)
    return ["$" + " ".join(rng.choices(_PARTS, k=rng.randint(1, 7))) + "$" for _ in range(count)]


def paper_with(paragraphs):
    section = Section(heading="Method", paragraphs=paragraphs)
    return Document(title=r"The $\gamma$ dial", byline="lab-0", abstract="We turn it.", sections=[section])
