"""How agents share. A strategy keeps no state and calls no model."""

from collegium.api.campaign import StrategyName
from collegium.decisions.strategies.greedy import Greedy
from collegium.decisions.strategies.isolated import Isolated
from collegium.decisions.strategies.papers import Papers
from collegium.decisions.strategies.protocol import Strategy

STRATEGIES: dict[StrategyName, Strategy] = {
    "Papers": Papers(),
    "Greedy": Greedy(),
    "Isolated": Isolated(),
}
