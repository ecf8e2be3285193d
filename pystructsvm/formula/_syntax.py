"""R's expression grammar: text to a tree, and a tree to the text that R would print."""

import json
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

MAX_DEPTH = 100

_BINARY = {
    operator: strength
    for strength, operators in enumerate(
        ["~", "|", "&", "", "== != < <= > >=", "+ -", "* /", "%in% %% %/%", ":", "", "^"], start=1
    )
    for operator in operators.split()
}
_PREFIX = {"~": 1, "!": 4, "+": 10, "-": 10}
_UNSPACED = {"/", "^", ":", "%%", "%/%"}
_CONSTANTS = {"TRUE", "FALSE", "NA", "Inf"}
_TOKEN = re.compile(
    r"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?L?)
      | (?P<name>(?:[\w.]|[^\x00-\x7f\s])+)
      | (?P<quoted>`(?:[^`\\]|\\.)*`)
      | (?P<string>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
      | (?P<symbol>%in%|%/?%|[=!<>]=|\*\*|\S)""",
    re.VERBOSE | re.DOTALL,
)
_PLAIN_NAME = re.compile(r"(?:[^\W\d_]|\.(?=[^\d]))[\w.]*")
_RESERVED = _CONSTANTS | {"NULL", "NaN", "break", "else", "for", "function", "if", "in", "next"}
_RESERVED |= {"repeat", "while"}

Kind = Literal["name", "dot", "number", "constant", "string", "call", "named", "prefix", "chain"]


class Node(NamedTuple):
    """An expression. Parentheses are a call with an empty name.

    A chain is a run of equally strong operators, `args[0] operators[0] args[1] ...`, applied from
    the left. Keeping it flat lets a formula spell out thousands of terms without deep recursion.
    """

    kind: Kind
    text: str = ""
    args: tuple["Node", ...] = ()
    operators: tuple[str, ...] = ()
    depth: int = 0

    def is_call(self, *names: str) -> bool:
        return self.kind == "call" and self.text in names

    def is_chain(self, operator: str) -> bool:
        return self.kind == "chain" and self.operators[0] == operator

    def walk(self) -> Iterator["Node"]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    def names(self) -> list[str]:
        """The columns that the expression mentions."""
        return [node.text for node in self.walk() if node.kind == "name"]

    def without_parentheses(self) -> "Node":
        return self.args[0].without_parentheses() if self.is_call("") else self


def parse(text: str) -> Node:
    """Read one expression, or raise a ValueError that shows where it goes wrong."""
    parser = _Parser(text)
    node = parser.expression(0, 0)
    parser.expect("")
    return node


def deparse(node: Node) -> str:
    """Write an expression as R does. `parse` reads it back."""
    args = [deparse(arg) for arg in node.args]
    match node.kind:
        case "name":
            return quote(node.text)
        case "string":
            return json.dumps(node.text, ensure_ascii=False)
        case "call":
            return f"{node.text}({', '.join(args)})"
        case "named":
            return f"{node.text} = {args[0]}"
        case "prefix":
            return node.text + args[0]
        case "chain":
            signs = (sign if sign in _UNSPACED else f" {sign} " for sign in node.operators)
            return args[0] + "".join(map(str.__add__, signs, args[1:]))
    return node.text


def quote(name: str) -> str:
    """A column's name as a formula must spell it."""
    if _PLAIN_NAME.fullmatch(name) and name not in _RESERVED:
        return name
    return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"


def format_number(value: float) -> str:
    """The shorter of fixed and scientific notation, as in R."""
    if np.isinf(value):
        return "Inf" if value > 0 else "-Inf"
    fixed = np.format_float_positional(value, trim="-")
    return min(fixed, np.format_float_scientific(value, trim="-"), key=len)


def _unquote(token: str) -> str:
    escapes = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f"}
    return re.sub(
        r"\\(?:u([0-9a-fA-F]{4})|(.))",
        lambda found: chr(int(found[1], 16)) if found[1] else escapes.get(found[2], found[2]),
        token[1:-1],
    )


def _check_depth(depth: int) -> int:
    if depth > MAX_DEPTH:
        raise ValueError(f"The formula is nested more than {MAX_DEPTH} levels deep.")
    return depth


def _branch(kind: Kind, text: str, args: list[Node], operators: tuple[str, ...] = ()) -> Node:
    depth = 1 + max((arg.depth for arg in args), default=0)
    return Node(kind, text, tuple(args), operators, _check_depth(depth))


class _Parser:
    """Precedence climbing over a list of tokens."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = [
            (found.lastgroup, "^" if found[0] == "**" else found[0], found.start())
            for found in _TOKEN.finditer(text)
        ]
        self.tokens.append((None, "", len(text)))
        self.at = 0

    def peek(self) -> str:
        return self.tokens[self.at][1]

    def accept(self, token: str) -> bool:
        found = self.peek() == token
        self.at += found
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.unexpected()

    def unexpected(self) -> ValueError:
        _, token, start = self.tokens[self.at]
        before = self.text[max(start - 40, 0) : start].strip()
        if not token:
            return ValueError(f"The formula ends too early, after {before!r}.")
        place = f"after {before!r}" if before else "at its start"
        return ValueError(
            f"The formula has an unexpected {token!r} {place}. A formula looks like 'y ~ a + b', "
            "with back-ticks around names that hold spaces or symbols: `blood pressure`."
        )

    def expression(self, floor: int, depth: int) -> Node:
        """Read on while operators bind more strongly than `floor`."""
        node = self.operand(_check_depth(depth + 1))
        while (strength := _BINARY.get(self.peek(), 0)) > floor:
            args, operators = [node], list[str]()
            while _BINARY.get(operator := self.peek()) == strength:
                if operators and strength == _BINARY["<"]:
                    raise self.unexpected()
                self.at += 1
                operators.append(operator)
                # Only the power groups from the right.
                args.append(self.expression(strength - (operator == "^"), depth + 1))
            node = _branch("chain", "", args, tuple(operators))
        return node

    def operand(self, depth: int) -> Node:
        kind, token, _ = self.tokens[self.at]
        if kind in ("symbol", None) and token != "(" and token not in _PREFIX:
            raise self.unexpected()
        self.at += 1
        if token in _PREFIX:
            return _branch("prefix", token, [self.expression(_PREFIX[token], depth)])
        if token == "(":
            inner = self.expression(0, depth)
            self.expect(")")
            return _branch("call", "", [inner])
        if kind == "number":
            return Node("number", format_number(float(token.removesuffix("L"))))
        if kind != "name":
            return Node("string" if kind == "string" else "name", _unquote(token))
        if self.accept("("):
            return _branch("call", token, self.arguments(depth))
        return Node("dot" if token == "." else "constant" if token in _CONSTANTS else "name", token)

    def arguments(self, depth: int) -> list[Node]:
        args: list[Node] = []
        while not self.accept(")"):
            if args:
                self.expect(",")
            arg = self.expression(0, depth)
            if arg.kind == "name" and self.accept("="):
                arg = _branch("named", arg.text, [self.expression(0, depth)])
            args.append(arg)
        return args
