"""Finds the top-level names that a row can read before it assigns them. In doubt, it counts a name in."""

import ast
import re
import sys

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)

# Each `elif` nests one level deeper, and a level takes this many frames here.
FRAMES_PER_LEVEL = 6


def reflects(node):
    """Whether the node is a call through which a script can read a name that it gives as text."""
    called = node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else None
    return called in ("eval", "exec") or (called in ("globals", "locals", "vars", "dir") and not node.args)


def bound_by(target):
    """The names that a statement's target assigns."""
    if isinstance(target, (ast.Tuple, ast.List)):
        return set().union(*map(bound_by, target.elts))
    if isinstance(target, ast.Starred):
        return bound_by(target.value)
    return {target.id} if isinstance(target, ast.Name) and isinstance(target.ctx, ast.Store) else set()


class Flow(ast.NodeVisitor):
    """Follows a script's top level in the order in which it runs."""

    def __init__(self, tree):
        # The names that some path reads before it assigns them.
        self.early = set()
        # Of those, the ones that are looked up by their text, as in `"total" in globals()`.
        self.quoted = set()
        # Of those, the ones that are computed from themselves, as in `total += x` or `peak = max(peak, x)`.
        self.updated = set()
        # The names that functions read, which a later row may call.
        self.deferred = {
            name.id
            for node in ast.walk(tree)
            if isinstance(node, (*DEFINITIONS, ast.Lambda))
            for name in ast.walk(node)
            if isinstance(name, ast.Name)
        }
        # The names that every path to the current node has assigned.
        self.assigned = set()
        self.is_reflective = any(map(reflects, ast.walk(tree)))
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(FRAMES_PER_LEVEL * limit)
        try:
            self.visit(tree)
        finally:
            sys.setrecursionlimit(limit)

    def read(self, node):
        """Notes the names that the node reads anywhere inside it, and gives those that may be unassigned."""
        names = set()
        for each in ast.walk(node):
            if isinstance(each, ast.Name) and not isinstance(each.ctx, ast.Store):
                names.add(each.id)
            elif isinstance(each, ast.AugAssign):
                names |= bound_by(each.target)
            elif self.is_reflective and isinstance(each, ast.Constant) and isinstance(each.value, str):
                words = set(re.findall(r"\w+", each.value))
                self.quoted |= words - self.assigned
                names |= words
        self.early |= names - self.assigned
        return names - self.assigned

    def follow(self, *nodes):
        for node in filter(None, nodes):
            self.visit(node)

    def branch(self, *nodes):
        """Follows nodes that may be skipped, and gives what is assigned if they are not."""
        before, self.assigned = self.assigned, set(self.assigned)
        self.follow(*nodes)
        after, self.assigned = self.assigned, before
        return after

    def visit(self, node):
        if isinstance(node, DEFINITIONS):
            # A function reads its names when it is called, which may be at once.
            declared = {name for each in ast.walk(node) if isinstance(each, ast.Global) for name in each.names}
            self.updated |= self.read(node) & declared
            self.assigned.add(node.name)
        elif isinstance(node, ast.expr):
            # `:=` may stand in a part that is skipped, so only a statement's target counts as assigned.
            self.read(node)
            self.assigned |= bound_by(node)
        else:
            super().visit(node)

    def visit_Assign(self, node):
        read = self.read(node)
        targets = set().union(*map(bound_by, node.targets if isinstance(node, ast.Assign) else [node.target]))
        self.updated |= read & targets
        if node.value:
            self.assigned |= targets

    visit_AugAssign = visit_AnnAssign = visit_Assign

    def visit_alias(self, node):
        self.assigned.add(node.asname or node.name.split(".")[0])

    def visit_If(self, node):
        self.follow(node.test)
        self.assigned = self.branch(*node.body) & self.branch(*node.orelse)

    def visit_For(self, node):
        self.follow(node.iter)
        self.branch(node.target, *node.body)
        self.branch(*node.orelse)

    def visit_While(self, node):
        self.follow(node.test)
        self.branch(*node.body)
        self.branch(*node.orelse)

    def visit_With(self, node):
        self.follow(*node.items)
        # A context manager may swallow an exception, and so skip the rest of its block.
        self.branch(*node.body)

    def visit_Try(self, node):
        endings = [self.branch(*node.body, *node.orelse), *map(self.branch, node.handlers)]
        self.assigned = set.intersection(*endings) | self.branch(*node.finalbody)

    visit_TryStar = visit_Try

    def visit_Match(self, node):
        self.follow(node.subject)
        for case in node.cases:
            self.branch(case)
