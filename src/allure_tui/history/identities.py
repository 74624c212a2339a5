"""Give a test the same key in every run, where its key within a run would not last.

What changes from run to run is taken out of its name: the address of an object, and the version of a browser. The
tests that then have one name, as projects, legs and an outline's rows do, are a *family*. Each keeps its *slot* in the
family by its own name or, if none was added or removed, by its position.

A generated report has lost what keys are made from. So if any run is in one, the tests of all runs go by their names.
"""

import re
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from msgspec import Struct

from allure_tui.model.attempt import GENERATED, Attempt, Identity, Variant
from allure_tui.model.dialects import Dialect
from allure_tui.model.signs import lasting_name_of

_FLEETING = re.compile(
    r"""
      (?<=[\w;\]]) @ [0-9a-f]{5,8} (?![\w.-])                   # Java's default name for an object
    | \b 0x [0-9a-fA-F]{8,16} \b                                # an address
    | (?<=\$\$Lambda) [$/] \d+
    | (?: (?<=Chrome) | (?<=Headless) | (?<=Firefox) | (?<=Safari) | (?<=Edge) ) [ _] \d+ (?: [._] \d+ )*
    """,
    re.VERBOSE,
)
_MAY_BE_FLEETING = re.compile(rb"@[0-9a-f]{5}|0x")


class _Member(NamedTuple):
    family: bytes | None
    names: tuple[str, ...] = ()
    """The member's own name, and then the name that it had if it was once alone in its family."""
    number: int = 0
    among: int = 1


class _Family(Struct, gc=False):
    slots: dict[str, str]
    """Each member's slot, by its name."""
    latest: list[str]
    """The slots of the last run that had the family, in order."""


class Identities:
    def __init__(self, dialect: Dialect, goes_by_names: bool = False) -> None:
        self.goes_by_names = goes_by_names
        self.has_mixed_keys = False
        """Whether a generated report came after a run that has keys of the other kind."""
        self._dialect = dialect
        self._has_learnt = False
        self._families: dict[bytes | None, _Family] = {}

    def key_of(self, attempt: Attempt) -> Hashable:
        if self.goes_by_names and not attempt.shares_its_file:
            return _FLEETING.sub("", lasting_name_of(attempt))
        member = self._member(attempt)
        slot = self._slot_of(member) if member.names else ""
        return (member.family, slot) if slot else member.family

    def learn(self, survivors: Iterable[Attempt]) -> None:
        """Note the families of an earlier run, before its keys are asked for."""
        by_family: dict[bytes | None, list[_Member]] = {}
        for survivor in survivors:
            if survivor.marks & GENERATED and not self.goes_by_names:
                self.goes_by_names = True
                self.has_mixed_keys = self._has_learnt
            if survivor.shares_its_file:
                member = self._member(survivor)
                by_family.setdefault(member.family, []).append(member)
        for family, members in by_family.items():
            slots = self._share_out(sorted(members, key=lambda member: member.number))
            known = self._families.get(family)
            older = known.slots if known and len(known.slots) > 1 else {}  # a lone test's old hosts would pile up
            self._families[family] = _Family(older | slots, list(slots.values()))
        self._has_learnt = True

    def _share_out(self, members: list[_Member]) -> dict[str, str]:
        """Return each member's slot by its name. Members whose names are already known choose first."""
        known = self._families.get(members[0].family)
        slots = {member.names[0]: "" for member in members}
        taken = set()
        for member in sorted(members, key=lambda member: not (known and member.names[0] in known.slots)):
            slot = self._slot_of(member)
            slots[member.names[0]] = slot if slot not in taken else member.names[0]
            taken.add(slot)
        return slots

    def _slot_of(self, member: _Member) -> str:
        known = self._families.get(member.family)
        if known is None:
            return "" if member.among == 1 else member.names[0]
        for name in member.names:
            if name in known.slots:
                return known.slots[name]
        return known.latest[member.number] if member.among == len(known.latest) else member.names[0]

    def _member(self, attempt: Attempt) -> _Member:
        is_from_a_report = attempt.shares_its_file
        if attempt.key and not is_from_a_report and not _may_have_fleeting_parts(attempt):
            return _Member(attempt.key)
        identity = attempt.identity
        family = self._family_of(attempt, identity)
        if not is_from_a_report:
            return _Member(family)
        own = identity.variant or Variant(identity.origin.host if identity.origin else "", 0, 1)
        leg = identity.leg
        if leg is None:
            return _Member(family, (own.name,), own.number, own.among)
        name = f"{leg.name}/{own.name}" if identity.variant else leg.name
        return _Member(family, (name, own.name), leg.number * own.among + own.number, leg.among * own.among)

    def _family_of(self, attempt: Attempt, identity: Identity) -> bytes | None:
        """Return the key that the test shares with its family. A test with no class goes by its suite and its name."""
        full_name = identity.full_name or (identity.name and attempt.title)
        lasting = Identity(
            uuid="",
            name="",
            full_name=_FLEETING.sub("", full_name),
            test_case_id=_FLEETING.sub("", identity.test_case_id),
            history_id=_FLEETING.sub("", identity.history_id or full_name),
        )
        parameters = _FLEETING.sub("", attempt.raw_parameters.decode()).encode()
        return self._dialect.key(lasting, attempt.raw_labels, parameters)


def _may_have_fleeting_parts(attempt: Attempt) -> bool:
    return bool(_MAY_BE_FLEETING.search(attempt.raw_parameters) or _MAY_BE_FLEETING.search(attempt.packed_identity))
