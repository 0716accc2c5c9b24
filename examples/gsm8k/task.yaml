# Data: GSM8K (Cobbe et al., 2021), MIT licence.
description: |
  Solve grade-school word problems by calling a language model with collegium_cell.ask.
  Write solve(problem) -> text. The number in its last \boxed{}, or else its last number, is the answer.
metric: accuracy
items:
  huggingface: {dataset: openai/gsm8k, config: main, split: test}
  concurrency: 8
failScore: 0
timeout: 10m
