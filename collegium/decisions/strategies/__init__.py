"""How agents share. A strategy keeps no state and calls no model.

Each strategy reads a campaign's record and decides what an agent does next. It is one file, and one line in
`STRATEGIES`. Of Collegium, strategies import only `collegium.api` and other decisions. Start with
`protocol.py`, and then `greedy.py`, one of the shortest.
"""

from collegium.api.campaign import StrategyName
from collegium.decisions.strategies.agora import Agora
from collegium.decisions.strategies.fuzz import Fuzz
from collegium.decisions.strategies.graph import Graph
from collegium.decisions.strategies.greedy import Greedy
from collegium.decisions.strategies.isolated import Isolated
from collegium.decisions.strategies.log import Log
from collegium.decisions.strategies.papers import Papers
from collegium.decisions.strategies.planner import Planner
from collegium.decisions.strategies.protocol import Strategy
from collegium.decisions.strategies.sampling import Sampling
from collegium.decisions.strategies.teams import Teams

STRATEGIES: dict[StrategyName, Strategy] = {
    "Graph": Graph(),
    "Agora": Agora(),
    "Papers": Papers(),
    "Teams": Teams(),
    "Fuzz": Fuzz(),
    "Planner": Planner(),
    "Log": Log(),
    "Greedy": Greedy(),
    "Isolated": Isolated(),
    "Sampling": Sampling(),
}
