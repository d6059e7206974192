"""The executor: a depth-first search over the bindings that steps offer."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from itertools import islice
from types import GeneratorType

from hps.core.checking import ConstantCheck, check
from hps.core.errors import HpsError, NetworkError, PluginError
from hps.core.network import Network
from hps.core.plan import Plan, Run
from hps.core.primitive import Failure, NoReferent, Primitive, Strained

MOST_RUNS = 2000
"""The most ways through one network that the executor will try."""
MOST_EXPANSIONS = 8
SMALL = 16
CACHED_PLANS = 8192, 128
"""For networks of up to `SMALL` steps, which recur, and for others."""


_UNSETTLED = frozenset([GeneratorType, Strained, Network])
"""Outputs that the executor has more to do with than to bind them."""


class _TooManyWays(HpsError):
    pass


class Executor:
    """Runs networks with one fixed set of primitives."""

    def __init__(self, primitives: Mapping[str, Primitive], constants: ConstantCheck) -> None:
        self.primitives, self._constants = primitives, constants
        self._small, self._large = (lru_cache(size)(self._plan) for size in CACHED_PLANS)

    def plan(self, network: Network) -> Plan:
        return (self._small if len(network.calls) <= SMALL else self._large)(network)

    def _plan(self, network: Network) -> Plan:
        check(network, self.primitives, self._constants)
        return Plan(network, self.primitives)

    def run(self, network: Network, scene: object, memory: object) -> list[Run]:
        """Every way through the network, the failed ones too.

        A network whose result is itself a network, as a fragment's is, goes on with that one.
        """
        runs: list[Run] = []
        try:
            self._search(self.plan(network).start(scene, memory), 0, runs, 0)
        except _TooManyWays:
            start = self.plan(network).start(scene, memory)
            failure = Failure("That can be read in too many ways.")
            return [start.stopped(start.plan.operations[0], failure)]
        return runs

    def _search(self, run: Run, position: int, runs: list[Run], expansions: int) -> None:
        if len(runs) >= MOST_RUNS or expansions > MOST_EXPANSIONS:
            raise _TooManyWays
        values, operations = run.values, run.plan.operations
        for operation in operations[position:] if position else operations:
            try:
                values[operation.output] = value = operation.apply(run)
                if type(value) not in _UNSETTLED:
                    continue
                values[operation.output] = None
                offers = (
                    [*islice(value, MOST_RUNS + 1)] if operation.primitive.branches else [value]
                )
                if not offers:
                    raise NoReferent
                if type(value) is Network:
                    self.plan(value)
            except Failure as failure:
                runs.append(run.stopped(operation, failure.with_traceback(None)))
                return
            except NetworkError as error:
                unsound = Failure(f"That makes no sound question: {error}.")
                runs.append(run.stopped(operation, unsound))
                return
            except Exception as error:
                raise PluginError(f"in `{operation.call}`: {error!r}") from error
            value = offers.pop()
            for other in offers:
                branch = run.branch()
                branch.values[operation.output] = _weighed(branch, other)
                self._search(branch, operations.index(operation) + 1, runs, expansions)
            values[operation.output] = _weighed(run, value) if type(value) is Strained else value
        if type(values[-1]) is Network:
            expansion = self.plan(values[-1]).start(run.scene, run.memory, run)
            self._search(expansion, 0, runs, expansions + 1)
        else:
            runs.append(run)


def _weighed(run: Run, value: object) -> object:
    if type(value) is Strained:
        run.weight *= value.weight
        return value.value
    return value
