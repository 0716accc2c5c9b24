import torch
from torch import nn

CONTEXT = 128
WIDTH = 64
HEADS = 4
LAYERS = 2
BATCH = 16
LEARNING_RATE = 0.002


class Transformer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.tokens = nn.Embedding(256, WIDTH)
        self.positions = nn.Parameter(torch.zeros(CONTEXT, WIDTH))
        layer = nn.TransformerEncoderLayer(WIDTH, HEADS, 4 * WIDTH, 0.0, batch_first=True, norm_first=True)
        self.layers = nn.TransformerEncoder(layer, LAYERS, nn.LayerNorm(WIDTH), enable_nested_tensor=False)
        self.head = nn.Linear(WIDTH, 256)

    def forward(self, text: torch.Tensor) -> torch.Tensor:
        length = text.shape[1]
        mask = nn.Transformer.generate_square_subsequent_mask(length, device=text.device)
        return self.head(self.layers(self.tokens(text) + self.positions[:length], mask, is_causal=True))


class Trainer:
    def __init__(self, text: torch.Tensor) -> None:
        self.windows = text.unfold(0, CONTEXT + 1, 1)
        self.model = Transformer().to(text.device)
        self.optimiser = torch.optim.AdamW(self.model.parameters(), LEARNING_RATE, weight_decay=0.01)

    def step(self, progress: float) -> None:
        """One update. `progress` is the share of the time that has passed."""
        for group in self.optimiser.param_groups:
            group["lr"] = LEARNING_RATE * min(1.0, 2.0 * (1 - progress))
        batch = self.windows[torch.randint(len(self.windows), (BATCH,))]
        loss = nn.functional.cross_entropy(self.model(batch[:, :-1]).transpose(1, 2), batch[:, 1:])
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()
