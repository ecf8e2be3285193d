"""The terms of a formula on given data, where a dot stands for the columns without a role."""

from collections.abc import Iterable

from .._checks import show
from ._evaluate import FACTOR, columns_of
from ._syntax import Node, deparse
from ._table import Table
from ._terms import Terms, expand, one_sided


def expand_sides(
    left: Node,
    right: Node,
    group_nodes: list[Node],
    privileged: str | None,
    table: Table,
    reserved: set[str | None],
) -> list[Terms]:
    """The ordinary terms, then any privileged ones. A dot skips columns that have another role."""
    computed = table.computed

    def columns(nodes: Iterable[Node]) -> set[str]:
        names = [name for node in nodes for name in columns_of(node, table)]
        table.require(names)
        return {source for name in names for source in table.computed.get(name, [name])}

    def terms_of(side: Node, skipped: set[str | None]) -> Terms:
        dot = [name for name in table.positions if name not in skipped and name not in computed]
        terms = expand(side, dot)
        if not terms.terms:
            raise ValueError(f"'~ {deparse(side):.80}' leaves no inputs to fit on.")
        if deparse(left) in terms.labels:
            raise ValueError(f"The response {deparse(left)} cannot also be an input.")
        return terms

    response_columns, named = columns([left]), columns([right])
    if shared := response_columns & columns(group_nodes):
        raise ValueError(f"The groups cannot be made from the response, {show(sorted(shared))}.")
    whole = [node for node in group_nodes if node.kind == "name" or node.is_call(*FACTOR)]
    bare = [node for node in whole if all(arg.kind == "name" for arg in node.args)]
    bare = [node for node in bare if computed.keys().isdisjoint(node.names())]
    reserved = reserved | response_columns | columns(bare)
    if privileged is None:
        return [terms_of(right, reserved)]
    side = one_sided(privileged)
    columns([side])
    hidden = terms_of(side, reserved | named)
    return [terms_of(right, reserved | columns(hidden.variables)), hidden]
