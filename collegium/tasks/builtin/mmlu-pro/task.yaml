# Data: MMLU-Pro (Wang et al., 2024), MIT licence. Of its 12,032 questions, `limit` keeps a fixed sample.
description: |
  Answer examination questions from fourteen disciplines by calling a language model.
  Write solve(problem) -> text. The problem lists lettered options; the letter in the text's last \boxed{}
  is the answer. `from collegium_cell import ask, embed` gives ask(prompt, system=, temperature=,
  max_tokens=) -> text and embed(texts) -> vectors.
metric: accuracy
items:
  huggingface: {dataset: TIGER-Lab/MMLU-Pro, split: test}
  limit: 1000
  concurrency: 8
failScore: 0
timeout: 10m
asks: true
conceal: [collegium/tasks/builtin]
