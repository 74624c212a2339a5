"""A YAML config as Allure reads it: YAML 1.2, in which 010 is ten, `no` is text and keys are unique."""

import re
import warnings
from typing import Any

from ruamel.yaml import YAML, MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.resolver import VersionedResolver

from allure_tui.model.errors import Unreadable
from allure_tui.verdict.config.allurerc import KEYS, spell_key

_MERGE_KEY = "<<"
_TEXT_TO_ALLURE = re.compile(r".*_|[-+]?0b|[-+]0[xo]|\d{4}-\d\d?-\d|=$")
"""What ruamel.yaml takes for a number or a date, though YAML 1.2's core schema does not: 1_000, 0b1, 2026-01-01."""


def parse_yaml(data: bytes) -> Any:
    """Return the document. Raises Unreadable, which says where the file is wrong and never what it holds."""
    yaml = YAML(typ="safe", pure=True)
    yaml.Resolver = _Resolver
    yaml.Constructor = _Constructor
    try:
        with warnings.catch_warnings(action="ignore"):  # they quote the config
            document = yaml.load(data)
    except MarkedYAMLError as error:
        raise Unreadable(_describe(error)) from None
    except (YAMLError, ValueError, TypeError, KeyError, AssertionError, RecursionError):
        raise Unreadable("it is not YAML in UTF-8 or UTF-16") from None
    return {} if document is None else document


def _describe(error: MarkedYAMLError) -> str:
    reason = "it is not valid YAML"
    mark = error.problem_mark
    if mark:
        reason += f" (line {mark.line + 1}, column {mark.column + 1})"
    if error.problem and "'\\t'" in error.problem:
        reason += "; indent with spaces, not tabs"
    return reason


class _Resolver(VersionedResolver):
    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is ScalarNode and _TEXT_TO_ALLURE.match(value):
            return self.DEFAULT_SCALAR_TAG
        return super().resolve(kind, value, implicit)


class _Constructor(SafeConstructor):
    def construct_document(self, node: Node) -> Any:
        for collection in _collections_in([node]):
            if isinstance(collection, MappingNode):
                _refuse_repeated_keys(collection)
        if isinstance(node, MappingNode):
            _drop_anchors_of_the_gate(node)
        return super().construct_document(node)


def _refuse_repeated_keys(mapping: MappingNode) -> None:
    """Raise Unreadable if a key appears twice. ruamel's own check quotes the values, and misses some repeats."""
    line_of: dict[str, int] = {}
    for key, _ in mapping.value:
        if not isinstance(key, ScalarNode):
            continue
        line = key.start_mark.line + 1
        if key.value in line_of:
            raise Unreadable(f"{spell_key(key.value)} appears twice (lines {line_of[key.value]} and {line})")
        line_of[key.value] = line


def _drop_anchors_of_the_gate(root: MappingNode) -> None:
    """Leave out an entry that only defines an anchor for the gate, since the rules in it are not misplaced."""
    in_gate = _collections_in([value for key, value in root.value if key.value == "qualityGate"])
    root.value = [
        (key, value)
        for key, value in root.value
        if key.value in (*KEYS, _MERGE_KEY) or in_gate.isdisjoint(_collections_in([value]))
    ]


def _collections_in(roots: list[Node]) -> set[Node]:
    """Return the mappings and sequences at any depth. An alias is the very node of its anchor."""
    found: set[Node] = set()
    waiting = list(roots)
    while waiting:
        node = waiting.pop()
        if node in found:
            continue
        if isinstance(node, MappingNode):
            found.add(node)
            waiting += [value for _, value in node.value]
        elif isinstance(node, SequenceNode):
            found.add(node)
            waiting += node.value
    return found
