#let paper = json(bytes(sys.inputs.paper))
#let muted = rgb("#5b6470")

#set document(title: paper.title)
#set page(paper: "a4", margin: (x: 2.6cm, y: 2.6cm), numbering: "1")
// PyPDF2, which Agent Laboratory reads with, takes a kerned pair for two words and keeps a line's hyphen.
#set text(font: "Libertinus Serif", size: 10.5pt, lang: "en", kerning: false, hyphenate: false)
#set par(justify: true, leading: 0.62em)
#set heading(numbering: "1")
#show heading: set text(size: 12pt)
#show heading: set block(above: 1.5em, below: 0.8em)
#show figure.caption: set text(size: 9pt, fill: muted)

// A long unbroken word may break anywhere, so that it stays on the page.
#show regex("\S{45,}"): word => word.text.clusters().join(sym.zws)

#let accents = (
  hat: math.hat, bar: math.macron, tilde: math.tilde, dot: math.dot, ddot: math.dot.double, vec: math.arrow,
)
#let is-empty(node) = node.kind == "row" and node.parts.len() == 0

// The kinds are those of collegium/decisions/formulas.py.
#let set-math(node) = {
  let kind = node.kind
  if kind == "table" {
    return math.mat(delim: none, align: left, ..node.parts.map(row => row.parts.map(set-math) + ([],)))
  }
  let parts = node.parts.map(part => if is-empty(part) { none } else { set-math(part) })
  let body = [#parts.at(0, default: none)]
  if kind == "word" { math.op(node.text, limits: node.text.match(regex("max|min|lim")) != none) }
  else if kind in ("text", "number") { math.upright(text(node.text)) }
  else if kind in ("letter", "sign") { node.text.clusters().map(one => $#symbol(one)$.body).join() }
  else if kind == "space" { math.thin }
  else if kind == "bold" { math.bold(body) }
  else if kind == "fraction" { math.frac(body, [#parts.at(1)]) }
  else if kind == "stack" { math.vec(delim: none, body, [#parts.at(1)]) }
  else if kind == "root" { math.root(parts.at(1), body) }
  else if kind == "accent" { accents.at(node.text)(body) }
  else if kind == "scripts" { math.attach(body, b: parts.at(1), t: parts.at(2)) }
  else if kind == "fenced" { math.lr([#parts.at(1)#body#parts.at(2)]) }
  else { [#parts.join()] }
}

#let is-block(piece) = type(piece) != str and piece.is_block
#let prose(pieces) = [#for (place, piece) in pieces.enumerate() {
  if type(piece) != str { math.equation(block: piece.is_block, set-math(piece.tree)) }
  else if place > 0 and is-block(pieces.at(place - 1)) { piece.trim(at: start) }
  else { piece }
}]

#align(center)[
  #set par(justify: false)
  #text(size: 17pt, weight: "bold", prose(paper.heading))
  #v(0.1em)
  #text(fill: muted, paper.byline)
]
#v(0.8em)
#pad(x: 1.1cm, text(size: 9.8pt)[*Abstract.* #prose(paper.abstract)])

#let ruled(rows) = {
  set text(size: 9pt)
  set par(justify: false)
  let wide = rows.first().position(name => name == "Change")
  align(center, table(
    columns: range(rows.first().len()).map(column => if column == wide { 1fr } else { auto }),
    align: left,
    stroke: none,
    inset: (x: 6pt, y: 3.5pt),
    table.hline(stroke: 0.8pt),
    table.header(..rows.first().map(strong)),
    table.hline(stroke: 0.4pt),
    ..rows.slice(1).flatten(),
    table.hline(stroke: 0.8pt),
  ))
}

#for section in paper.sections {
  heading(section.heading)
  let leads-on = section.table.len() > 0 or section.diff != ""
  for (place, paragraph) in section.paragraphs.enumerate(start: 1) {
    block(width: 100%, sticky: leads-on and place == section.paragraphs.len(), prose(paragraph) + parbreak())
  }
  if section.table.len() > 0 { block(width: 100%, breakable: section.table.len() > 12, ruled(section.table)) }
  if section.plot != none {
    figure(image(bytes(paper.svg), format: "svg", width: 100%), caption: section.plot.caption)
  }
  if section.diff != "" {
    set par(justify: false)
    block(fill: luma(247), inset: 8pt, radius: 2pt, width: 100%,
      text(size: 9.5pt, raw(section.diff, lang: "diff", block: true)))
  }
}

#if paper.references.len() > 0 {
  heading(numbering: none)[References]
  set text(size: 9.5pt)
  enum(numbering: "[1]", ..paper.references)
}
