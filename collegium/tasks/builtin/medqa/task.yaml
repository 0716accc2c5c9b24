# Data: MedQA (Jin et al., 2020), the US licensing questions with four options.
description: |
  Answer medical licensing questions by calling a language model.
  Write solve(problem) -> text. The problem lists lettered options; the letter in the text's last \boxed{}
  is the answer. `from collegium_cell import ask, embed` gives ask(prompt, system=, temperature=,
  max_tokens=) -> text and embed(texts) -> vectors.
metric: accuracy
items:
  huggingface: {dataset: GBaker/MedQA-USMLE-4-options-hf, split: test}
  concurrency: 8
failScore: 0
timeout: 10m
asks: true
conceal: [collegium/tasks/builtin]
