"""A YAML config as Allure reads it: YAML 1.2, in which `no`, `on` and 2026-01-01 are text and keys are unique."""

from typing import Any

import yaml

from allure_tui.config.allurerc import KEYS
from allure_tui.config.slips import spell_key
from allure_tui.errors import Unreadable

_MERGE_KEY = "<<"


def parse_yaml(data: bytes) -> Any:
    """The document. Raises Unreadable, which says where the file is wrong and never what it holds."""
    try:
        document = yaml.load(data, _Loader)
    except yaml.MarkedYAMLError as error:
        raise Unreadable(_describe(error)) from None
    except (yaml.YAMLError, ValueError, RecursionError):
        raise Unreadable("it is not YAML in UTF-8 or UTF-16") from None
    return {} if document is None else document


def _describe(error: yaml.MarkedYAMLError) -> str:
    reason = "it is not valid YAML"
    mark = error.problem_mark
    if mark:
        reason += f" (line {mark.line + 1}, column {mark.column + 1})"
    if error.problem and "'\\t'" in error.problem:
        reason += "; indent with spaces, not tabs"
    return reason


def _is_in_yaml_1_2(tag: str, first_letter: str) -> bool:
    """Whether YAML 1.2, too, gives this type to a bare word with that first letter."""
    if tag.endswith("bool"):
        return first_letter in "tTfF"
    return not tag.endswith("timestamp")


class _Loader(yaml.SafeLoader):
    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """Refuse a key that stands twice."""
        mapping = super().compose_mapping_node(anchor)
        line_of: dict[str, int] = {}
        for key, _ in mapping.value:
            if not isinstance(key, yaml.ScalarNode) or key.value == _MERGE_KEY:
                continue
            line = key.start_mark.line + 1
            if key.value in line_of:
                raise Unreadable(f"{spell_key(key.value)} stands twice (lines {line_of[key.value]} and {line})")
            line_of[key.value] = line
        return mapping

    def construct_document(self, node: yaml.Node) -> Any:
        """Leave out an entry that only defines an anchor for the gate, since the rules in it are not misplaced."""
        if isinstance(node, yaml.MappingNode):
            gates = [value for key, value in node.value if key.value == "qualityGate"]
            in_gate = _collections_in(gates)
            node.value = [
                (key, value)
                for key, value in node.value
                if key.value in (*KEYS, _MERGE_KEY) or in_gate.isdisjoint(_collections_in([value]))
            ]
        return super().construct_document(node)


_Loader.yaml_implicit_resolvers = {
    first_letter: [(tag, pattern) for tag, pattern in resolvers if _is_in_yaml_1_2(tag, first_letter)]
    for first_letter, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
}


def _collections_in(roots: list[yaml.Node]) -> set[yaml.Node]:
    """The mappings and sequences at any depth. An alias is the very node of its anchor."""
    found: set[yaml.Node] = set()
    waiting = list(roots)
    while waiting:
        node = waiting.pop()
        if not isinstance(node, yaml.CollectionNode) or node in found:
            continue
        found.add(node)
        if isinstance(node, yaml.MappingNode):
            waiting += [value for _, value in node.value]
        else:
            waiting += node.value
    return found
