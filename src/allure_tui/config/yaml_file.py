"""A YAML config as Allure reads it: YAML 1.2, in which `no`, `on` and 2026-01-01 are text and keys are unique."""

from typing import Any

import yaml

from allure_tui.config.allurerc import KEYS
from allure_tui.config.slips import spell_key
from allure_tui.errors import Unreadable


def parse_yaml(data: bytes) -> Any:
    """Raises Unreadable, which says where the file is wrong and never what it holds."""
    try:
        document = yaml.load(data, _Loader)
    except yaml.MarkedYAMLError as error:
        where = f" (line {mark.line + 1}, column {mark.column + 1})" if (mark := error.problem_mark) else ""
        tabs = "; indent with spaces, not tabs" if "'\\t'" in (error.problem or "") else ""
        raise Unreadable(f"it is not valid YAML{where}{tabs}") from None
    except (yaml.YAMLError, ValueError, RecursionError):
        raise Unreadable("it is not YAML in UTF-8 or UTF-16") from None
    return {} if document is None else document


class _Loader(yaml.SafeLoader):
    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        mapping = super().compose_mapping_node(anchor)
        lines: dict[str, int] = {}
        for key, _ in mapping.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                line = key.start_mark.line + 1
                if key.value in lines:
                    raise Unreadable(f"{spell_key(key.value)} stands twice (lines {lines[key.value]} and {line})")
                lines[key.value] = line
        return mapping

    def construct_document(self, node: yaml.Node) -> Any:
        """Leave out an entry that only defines an anchor for the gate, since the rules in it are not misplaced."""
        if isinstance(node, yaml.MappingNode):
            gates = [value for key, value in node.value if key.value == "qualityGate"]
            in_gate = _collections_in(gates)
            node.value = [
                (key, value)
                for key, value in node.value
                if key.value in (*KEYS, "<<") or in_gate.isdisjoint(_collections_in([value]))
            ]
        return super().construct_document(node)


_Loader.yaml_implicit_resolvers = {
    first: [
        (tag, pattern)
        for tag, pattern in resolvers
        if not tag.endswith("timestamp") and not (tag.endswith("bool") and first not in "tTfF")
    ]
    for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
}


def _collections_in(roots: list[yaml.Node]) -> set[yaml.Node]:
    """The mappings and sequences at any depth. An alias is the very node of its anchor."""
    found: set[yaml.Node] = set()
    waiting = list(roots)
    while waiting:
        node = waiting.pop()
        if isinstance(node, yaml.CollectionNode) and node not in found:
            found.add(node)
            waiting += [value for _, value in node.value] if isinstance(node, yaml.MappingNode) else node.value
    return found
