"""Where a run's time goes."""

import collections
import dataclasses
from typing import NamedTuple


class OpTime(NamedTuple):
    type: str
    description: str
    """Its position, variables and shapes."""
    seconds: float


class TypeTotal(NamedTuple):
    calls: int
    seconds: float


@dataclasses.dataclass(frozen=True)
class Profile:
    """The ops of one run, as they are after fusion. It prints as a table of totals by type."""

    __module__ = "paddlet"

    ops: list[OpTime]

    @property
    def seconds(self) -> float:
        """The time of all the ops."""
        return sum(op.seconds for op in self.ops)

    @property
    def by_type(self) -> dict[str, TypeTotal]:
        """The slowest first."""
        times = collections.defaultdict(list)
        for op in self.ops:
            times[op.type].append(op.seconds)
        slowest = sorted(times, key=lambda type: -sum(times[type]))
        return {type: TypeTotal(len(times[type]), sum(times[type])) for type in slowest}

    def __str__(self) -> str:
        totals = self.by_type | {"in all": TypeTotal(len(self.ops), self.seconds)}
        width = max(map(len, totals))
        rows = [
            f"{type:{width}} {calls:6} {seconds * 1e3:10.3f} {seconds / (self.seconds or 1):6.1%}"
            for type, (calls, seconds) in totals.items()
        ]
        return "\n".join([f"{'op':{width}}  calls         ms  share", *rows])


def profile_of(rows: list[tuple[str, str, float]]) -> Profile:
    return Profile([OpTime(*row) for row in rows])
