"""The orders that a run can be replayed in. Free of numpy, so that reading arguments stays quick."""

from typing import NamedTuple

from allure_tui.model.errors import InputError, did_you_mean

ORDERS = {
    "name": "by file name, as allure quality-gate reads",
    "written": "by modification time, as allure run reads",
    "oldest": "by start, oldest first",
    "newest": "by start, newest first",
    "shuffle": "at random, like the file names of the next run",
    "worst": "an order that is red, if one is known",
    "best": "an order that is green, if one is known",
}
_MOST_DIGITS = 99


class Order(NamedTuple):
    name: str = "name"
    seed: int = 0

    def __str__(self) -> str:
        return f"{self.name}:{self.seed}" if self.seed else self.name

    @classmethod
    def parse(cls, text: str) -> "Order":
        """Read the value of --order. Raises InputError."""
        name, colon, seed = text.partition(":")
        if name not in ORDERS:
            raise InputError(f"--order {name} is unknown. {did_you_mean(name, ORDERS)}")
        is_a_seed = seed.isdecimal() and len(seed) <= _MOST_DIGITS
        if colon and not (name == "shuffle" and is_a_seed):
            raise InputError("Only --order shuffle takes a seed, which is a whole number, as in shuffle:7.")
        return cls(name, int(seed or 0))
