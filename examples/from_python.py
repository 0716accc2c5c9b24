"""Scores a task's baseline, searches for a better solution, and scores that. It needs no key."""

from pathlib import Path

from collegium import local
from collegium.api.campaign import Campaign
from collegium.api.lab import ResearchLab

task = Path(__file__).parent / "constraints"
print("Before:", local.evaluate(task).score)

lab = ResearchLab.model_validate({"metadata": {"name": "tuners"}, "spec": {"workflow": "Mutate"}})
spec = {
    "goal": "Lower the error.",
    "labs": [{"name": "tuners"}],
    "task": {"configMapRef": {"name": "sine"}},
    "budget": {"experiments": 30},
}
result = local.run(lab, Campaign.model_validate({"metadata": {"name": "sine"}, "spec": spec}), task=task)
print(result.finding.verdict, result.finding.message)
if result.solution:
    print("After:", local.evaluate(task, result.solution).score)
