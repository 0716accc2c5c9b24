# Data: GPQA Diamond (Rein et al., 2023). It is gated: accept its terms on Hugging Face and set HF_TOKEN.
description: |
  Answer graduate-level questions in biology, physics and chemistry by calling a language model.
  Write solve(problem) -> text. The problem lists lettered options; the letter in the text's last \boxed{}
  is the answer. `from collegium_cell import ask, embed` gives ask(prompt, system=, temperature=,
  max_tokens=) -> text and embed(texts) -> vectors.
metric: accuracy
items:
  huggingface: {dataset: Idavidrein/gpqa, config: gpqa_diamond, split: train}
  concurrency: 8
failScore: 0
timeout: 10m
asks: true
conceal: [collegium/tasks/builtin]
