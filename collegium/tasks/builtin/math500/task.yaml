# Data: MATH-500 (Lightman et al., 2023, from Hendrycks et al., 2021), MIT licence.
description: |
  Solve competition mathematics problems by calling a language model.
  Write solve(problem) -> text. What is in the text's last \boxed{} is the answer; equivalent forms count.
  `from collegium_cell import ask, embed` gives ask(prompt, system=, temperature=, max_tokens=) -> text
  and embed(texts) -> vectors.
metric: accuracy
items:
  huggingface: {dataset: HuggingFaceH4/MATH-500, split: test}
  concurrency: 8
failScore: 0
timeout: 10m
asks: true
conceal: [collegium/tasks/builtin]
