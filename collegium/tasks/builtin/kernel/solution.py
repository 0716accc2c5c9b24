import torch


def attention(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor) -> torch.Tensor:
    positions = q.shape[1]
    scores = q @ k.transpose(1, 2) / q.shape[2] ** 0.5
    later = torch.ones(positions, positions, dtype=torch.bool, device=q.device).triu(1)
    return scores.masked_fill(later, float("-inf")).softmax(dim=2) @ v
