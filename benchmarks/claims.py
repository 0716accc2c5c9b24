"""How the check on claims treats honest and invented sentences: python -m benchmarks.claims [--show SET]

The sentences are model-written and model-labelled, by a model that had not seen the rules. The rules were
adjusted to the set `tuning`, and never to `held_out`.
"""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path

from collegium.decisions.claims import Evidence, sift

SENTENCES = Path(__file__).with_name("claims_sentences")


@dataclass(frozen=True)
class Mistakes:
    honest: int
    sent_back: list[str]
    invented: int
    let_through: list[str]


def check(name: str) -> Mistakes:
    honest, invented, sent_back, let_through = 0, 0, [], []
    for study in json.loads((SENTENCES / f"{name}.json").read_bytes()):
        evidence = Evidence(
            metric=study["metric"],
            scores=study["scores"],
            metrics=[],
            items=study["items"],
            texts=[study["code"], study["description"], f"{study['items']} items"],
            plan=study["plan"],
            outputs=[study["output"]],
            seconds=study["seconds"],
        )
        honest, invented = honest + len(study["honest"]), invented + len(study["invented"])
        for sentence in study["honest"]:
            if objections := sift(sentence, evidence)[1]:
                sent_back.append(f"{[figure for one in objections for figure in one.figures]} {sentence}")
        let_through += [sentence for sentence in study["invented"] if not sift(sentence, evidence)[1]]
    return Mistakes(honest, sent_back, invented, let_through)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", choices=["tuning", "held_out"], help="print that set's mistakes")
    if shown := parser.parse_args().show:
        found = check(shown)
        print("Sent back:", *found.sent_back, "\nLet through:", *found.let_through, sep="\n")
        return
    print("| Set | Honest sentences that pass | Invented ones that are removed |\n|---|---|---|")
    for name in ("tuning", "held_out"):
        found = check(name)
        passed, removed = found.honest - len(found.sent_back), found.invented - len(found.let_through)
        print(f"| {name} | {passed} of {found.honest} | {removed} of {found.invented} |")


if __name__ == "__main__":
    main()
