"""The top level of a script in row mode: what lives from row to row, and how it passes through a checkpoint."""

import builtins

from cells import Misuse
from pickling import from_text, to_text


class Builtins(dict):
    """Where Python looks for a name that the row has not assigned."""

    def __init__(self):
        super().__init__(vars(builtins))
        # Why each of these names could not be stored. Most are never read again, so only a read is a mistake.
        self.lost = {}
        self.mistake = None

    def __missing__(self, name):
        if name not in self.lost:
            raise KeyError(name)
        self.mistake = Misuse(self.lost[name])
        raise self.mistake


class Namespace:
    def __init__(self, program, call, given):
        """`given` holds what every row gets, apart from its variables."""
        self.program, self.code, self.limit = program, program.code, call["limits"]["stateBytes"]
        inputs, outputs = ({port["name"] for port in call["program"][side]} for side in ("inputs", "outputs"))
        flow = program.flow
        # An output lasts only if it is computed from itself.
        lasting = program.lasting - inputs - given.keys() - ({"state", "time"} - outputs) - (outputs - flow.updated)
        self.lasting = sorted(lasting)
        # These wait among the builtins, where a row can read them but has not assigned them, and so leaves a gap.
        self.set_aside = (lasting & outputs) - flow.quoted
        self.builtins = Builtins()
        self.given = {**given, "__builtins__": self.builtins if lasting else vars(builtins)}
        # One dict serves all rows, since a function that lasts goes on reading it.
        self.names = dict(self.given)
        self.state, self.kept = {}, {}
        self.is_first_row = call["state"] is None
        if not self.is_first_row:
            self.state, *rest = from_text(program, self.names, call["state"])
            self.kept, lost = rest or ({}, {})
            for name, why in lost.items():
                self.lose(name, why)

    def run_row(self, variables):
        """Leaves the row's outputs in `names`."""
        names = self.names
        names.clear()
        names |= self.given
        names["state"] = self.state
        names |= variables
        if self.lasting:
            self.run_with_kept_names()
        else:
            exec(self.code, names)
            self.state = names.get("state")

    def run_with_kept_names(self):
        names, kept = self.names, self.kept
        for name, value in kept.items():
            (self.builtins if name in self.set_aside else names)[name] = value
        try:
            exec(self.code, names)
        finally:
            # The script may have caught it, and begun again as if this were its first row.
            if self.builtins.mistake:
                raise self.builtins.mistake
        self.state = names.get("state")
        for name in self.lasting:
            # After `max = max(a, b)`, the next row needs the function again.
            if name in names and (name not in self.program.called_builtins or callable(names[name])):
                kept[name] = names[name]
                self.builtins.lost.pop(name, None)
            elif name not in self.set_aside:
                kept.pop(name, None)
        if self.is_first_row:
            # A value that cannot be stored then fails the second row if that reads it, and not only a later page.
            self.checkpoint()
            self.is_first_row = False

    def lose(self, name, why):
        # A look into `globals()` would miss it without a word.
        if name in self.program.flow.quoted:
            raise Misuse(why)
        self.kept.pop(name, None)
        self.builtins.pop(name, None)
        self.builtins.lost[name] = why

    def size_of(self, name, value):
        try:
            return len(to_text(self.program, value))
        except MemoryError:
            raise
        except Exception as error:
            raise Misuse(f"`{name}` cannot be stored ({error}); keep numbers, text, lists and dicts from row to row")

    def checkpoint(self):
        """Pickled, so that all comes back as it was and where the checkpoints fall changes no result."""
        too_large = f"more than {self.limit >> 10} KiB"
        if self.size_of("state", self.state) > self.limit:
            raise Misuse(f"`state` holds {too_large}")
        sizes = {}
        for name, value in list(self.kept.items()):
            try:
                sizes[name] = self.size_of(name, value)
            except Misuse as mistake:
                self.lose(name, str(mistake))
        while True:
            kept, lost = (dict(sorted(each.items())) for each in (self.kept, self.builtins.lost))
            text = to_text(self.program, self.state, *([kept, lost] if kept or lost else []))
            if len(text) <= self.limit or not kept:
                return text
            largest = max(kept, key=sizes.get)
            self.lose(largest, f"`{largest}` cannot be stored: with it, {too_large} would live from row to row")
