from collegium_cell import ask


def solve(problem: str) -> str:
    return ask(f"{problem}\n\nReason briefly, then put the final answer in \\boxed{{}}.", temperature=0)
