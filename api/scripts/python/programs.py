"""Compiles a script, and tells what it does with names."""

import ast
import builtins
import dis
import functools
import types

from flow import Flow

FILE = "script"


def codes_in(code):
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from codes_in(constant)


def parse(source):
    """DDL is indented, so the script may be too. It then runs as a block, and each line keeps its number."""
    lines = source.split("\n")
    lines[0] = lines[0].lstrip()
    first = next((line for line in lines if line.strip() and not line.lstrip().startswith("#")), "")
    if first[:1].isspace():
        lines[0] = "if True:"
    return ast.parse("\n".join(lines), FILE)


class Program:
    def __init__(self, source):
        tree = parse(source)
        self.code = compile(tree, FILE, "exec")
        self.used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        called = (node.func for node in ast.walk(tree) if isinstance(node, ast.Call))
        self.called_builtins = {each.id for each in called if isinstance(each, ast.Name)} & vars(builtins).keys()
        self.flow = Flow(tree)
        # The code of each function, by a key that is the same in every worker and every version of Python.
        self.codes = {}
        for code in codes_in(self.code):
            namesakes = sum(key[:2] == (code.co_firstlineno, code.co_name) for key in self.codes)
            self.codes[code.co_firstlineno, code.co_name, namesakes] = code
        instructions = (each for code in self.codes.values() for each in dis.get_instructions(code))
        stored = {each.argval for each in instructions if each.opname in ("STORE_NAME", "STORE_GLOBAL")}
        # The names that one row may leave for the next.
        self.lasting = (self.flow.early & stored) | self.flow.quoted
        if self.lasting or "state" in self.used:
            self.lasting |= self.flow.deferred & stored


program_of = functools.lru_cache(maxsize=64)(Program)
