"""Reading the text form of a network."""

from __future__ import annotations

import json
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from hps.core.errors import NetworkError
from hps.core.network import NAME, Argument, Call, Variable

FORMAT = 1
"""Text that does not begin with a `format N` line has format 1."""
LONGEST = 50_000

GRAMMAR = rf"""
start: [version] (call ";"?)*
version: "format" NUMBER
call: variable "=" NAME "(" (argument ("," argument)*)? ")"
?argument: variable | NAME -> symbol | (NUMBER | STRING) -> literal | numbers
numbers: "[" (INTEGER ("," INTEGER)*)? "]"
variable: VARIABLE

VARIABLE: /\?[\w-]+/
NAME: /{NAME}/
INTEGER: /\d{{1,18}}/
NUMBER: /-?\d{{1,18}}(\.\d+)?([eE][-+]?\d{{1,3}})?/
STRING: /"([^"\\]|\\.)*"/
%ignore /[\s\ufeff]+/
%ignore /#[^\n]*/
"""


@v_args(inline=True)
class _Calls(Transformer[Token, list[Call]]):
    def start(self, _: None, *calls: Call) -> list[Call]:
        return list(calls)

    def version(self, number: Token) -> None:
        if number != str(FORMAT):
            raise NetworkError(f"this network has format {number}; this hps reads format {FORMAT}")

    def call(self, output: Variable, primitive: Token, *inputs: Argument) -> Call:
        return Call(output, str(primitive), inputs)

    def variable(self, name: Token) -> Variable:
        return Variable(name[1:])

    def symbol(self, name: Token) -> str:
        return str(name)

    def literal(self, text: Token) -> Any:
        try:
            return json.loads(text)
        except ValueError:
            raise NetworkError(f"line {text.line}: cannot read {text}") from None

    def numbers(self, *numbers: Token) -> tuple[int, ...]:
        return tuple(map(int, numbers))


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, parser="lalr", transformer=_Calls())


def read_calls(text: str) -> list[Call]:
    if not isinstance(text, str) or len(text) > LONGEST:
        raise NetworkError(f"a network's text is a string of at most {LONGEST:,} characters")
    try:
        return _parser().parse(text)  # type: ignore[return-value]
    except UnexpectedInput as error:
        raise NetworkError(
            f"line {error.line}, column {error.column}: expected a step such as"
            f" `?number = count(?objects)`\n{error.get_context(text).rstrip()}"
        ) from None
