#let paper = json(bytes(sys.inputs.paper))
#let muted = rgb("#5b6470")

#set document(title: paper.title)
#set page(paper: "a4", margin: (x: 2.6cm, y: 2.6cm), numbering: "1")
#set text(font: "Libertinus Serif", size: 10.5pt, lang: "en")
#set par(justify: true, leading: 0.62em)
#set heading(numbering: "1")
#show heading: set text(size: 12pt)
#show heading: set block(above: 1.5em, below: 0.8em)
#show figure.caption: set text(size: 9pt, fill: muted)

// A long unbroken word may break anywhere, so that it stays on the page.
#show regex("\S{45,}"): word => word.text.clusters().join(sym.zws)

#align(center)[
  #set par(justify: false)
  #text(size: 17pt, weight: "bold", hyphenate: false, paper.title)
  #v(0.1em)
  #text(fill: muted, paper.byline)
]
#v(0.8em)
#pad(x: 1.1cm, text(size: 9.8pt)[*Abstract.* #paper.abstract])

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
    block(sticky: leads-on and place == section.paragraphs.len(), par(paragraph))
  }
  if section.table.len() > 0 { ruled(section.table) }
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
