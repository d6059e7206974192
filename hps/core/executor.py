"""The executor: a depth-first search over the bindings that steps offer."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import islice

from hps.core.checking import check
from hps.core.errors import HpsError, NetworkError, PluginError
from hps.core.network import Network
from hps.core.plan import Operation, Plan, Run
from hps.core.primitive import Failure, NoReferent, Primitive, Strained
from hps.core.scene import Scene
from hps.core.schema import Schema

MOST_RUNS = 2000
"""The most ways through one network that the executor will try."""
MOST_EXPANSIONS = 8
CACHED_PLANS = 8192


class _TooManyWays(HpsError):
    pass


class Executor:
    """Runs networks with one fixed set of primitives."""

    def __init__(self, primitives: Mapping[str, Primitive], schema: Schema) -> None:
        self.primitives, self.schema = primitives, schema
        self.plan = lru_cache(CACHED_PLANS)(self._plan)

    def _plan(self, network: Network) -> Plan:
        check(network, self.primitives, self.schema)
        return Plan(network, self.primitives)

    def run(self, network: Network, scene: Scene, memory: object) -> list[Run]:
        """Every way through the network, the failed ones too.

        A network whose result is itself a network, as a fragment's is, goes on with that one.
        """
        runs: list[Run] = []
        start = self._start(network, scene, memory, None)
        try:
            self._search(start, 0, runs, 0)
        except _TooManyWays:
            failure = Failure("That can be read in too many ways.")
            return [start.stopped(start.plan.operations[0], failure)]
        return runs

    def _start(self, network: Network, scene: Scene, memory: object, before: Run | None) -> Run:
        plan = self.plan(network)
        values = plan.blank.copy()
        values[0], values[1] = scene, memory
        return Run(plan, values, before.weight if before else 1.0, before)

    def _search(self, run: Run, position: int, runs: list[Run], expansions: int) -> None:
        if len(runs) >= MOST_RUNS or expansions > MOST_EXPANSIONS:
            raise _TooManyWays
        values = run.values
        for operation in run.plan.operations[position:]:
            position += 1
            try:
                value = operation.apply(values)
                if operation.branches:
                    *offered, value = _offers(value)
                elif type(value) is Network:
                    self.plan(value)
            except Failure as failure:
                runs.append(run.stopped(operation, failure.with_traceback(None)))
                return
            except NetworkError as error:
                runs.append(
                    run.stopped(operation, Failure(f"That makes no sound question: {error}."))
                )
                return
            except Exception as error:
                raise PluginError(f"in `{operation.call}`: {error!r}") from error
            if operation.branches:
                for binding in offered:
                    branch = Run(run.plan, values.copy(), run.weight, run.before)
                    _bind(branch, operation, binding)
                    self._search(branch, position, runs, expansions)
            _bind(run, operation, value)
        if type(values[-1]) is Network:
            expansion = self._start(values[-1], values[0], values[1], run)
            self._search(expansion, 0, runs, expansions + 1)
        else:
            runs.append(run)


def _offers(bindings: Iterable[object]) -> list[object]:
    if not (offered := list(islice(bindings, MOST_RUNS + 1))):
        raise NoReferent
    return offered


def _bind(run: Run, operation: Operation, value: object) -> None:
    if type(value) is Strained:
        run.weight *= value.weight
        value = value.value
    run.values[operation.output] = value
