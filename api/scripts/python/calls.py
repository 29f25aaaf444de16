"""Runs one call: a page of rows, or many pages of series."""

import ast
import base64
import functools
import math
import pickle
import signal
import time

import numpy as np
import pandas as pd

from cells import Misuse, Texts, index_of, read_values, write_series, writer_of

FILE = "script"
PICKLE_PROTOCOL = 4


class TooSlow(BaseException):
    pass


@functools.lru_cache(maxsize=64)
def compiled(source):
    """DDL is indented, so the script may be too. It then runs as a block, and each line keeps its number."""
    lines = source.split("\n")
    lines[0] = lines[0].lstrip()
    first = next((line for line in lines if line.strip() and not line.lstrip().startswith("#")), "")
    if first[:1].isspace():
        lines[0] = "if True:"
    tree = ast.parse("\n".join(lines), FILE)
    return compile(tree, FILE, "exec"), {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def refuse_if_larger(what, size, limit):
    if size > limit:
        raise Misuse(f"{what} more than {limit >> 10} KiB")


class Run:
    def __init__(self, call):
        self.call, self.limits = call, call["limits"]
        self.inputs, self.outputs = call["program"]["inputs"], call["program"]["outputs"]
        self.texts, self.printed, self.assigned = Texts(), [], set()
        self.builtins = {"np": np, "pd": pd, "math": math, "print": self.print}
        self.names = {}
        # Of the row or the page that is running.
        self.time = None

    def print(self, *values, sep=" ", **_):
        if len(self.printed) < self.call["lines"]:
            self.printed.append({"time": self.time, "text": sep.join(map(str, values))[: self.limits["line"]]})

    def forget(self):
        self.names.clear()
        self.texts = Texts()

    def reply(self, **fields):
        done = {"texts": list(self.texts.numbers), "printed": self.printed, "assigned": sorted(self.assigned)}
        return {"state": None, "pages": 0, "error": None, "isSpent": False, **done, **fields}

    def begin_page(self):
        signal.setitimer(signal.ITIMER_REAL, self.limits["pageMs"] / 1000)

    def finish(self, columns):
        self.begin_page()
        code, used = compiled(self.call["program"]["source"])
        if self.call["mode"] == "check":
            return self.reply(), []
        return (self.run_rows if self.call["mode"] == "rows" else self.run_series)(code, used, columns)

    def run_rows(self, code, used, columns):
        times, *given = columns
        stored = self.call["state"]
        state = {} if stored is None else pickle.loads(base64.b64decode(stored))
        # A Timestamp for each row costs more than most scripts do.
        values = {"time": index_of(times, self.call["zone"])} if "time" in used else {}
        values.update({port["name"]: read_values(port, cells, self.call) for port, cells in zip(self.inputs, given)})
        for port in self.outputs:
            values.pop(port["name"], None)
        outputs = [(port["name"], writer_of(port, self.texts), [math.nan] * len(times)) for port in self.outputs]
        for row, (self.time, *cells) in enumerate(zip(times.tolist(), *values.values())):
            names = self.names = {**self.builtins, "state": state}
            names.update(zip(values, cells))
            exec(code, names)
            state = names.get("state")
            for name, write, column in outputs:
                if name in names:
                    self.assigned.add(name)
                    column[row] = write(names[name])
        refuse_if_larger("the outputs of one page take", self.texts.size, self.limits["replyBytes"])
        return self.reply(state=self.state_text(state), pages=1), [column for _, _, column in outputs]

    def state_text(self, state):
        """Pickled, so that it comes back exactly as it was and where the checkpoints fall changes no result."""
        try:
            text = base64.b64encode(pickle.dumps(state, PICKLE_PROTOCOL)).decode()
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise Misuse(f"`state` cannot be stored ({error}); keep only numbers, text, lists and dicts in it")
        refuse_if_larger("`state` holds", len(text), self.limits["stateBytes"])
        return text

    def pager(self, port, times, cells, starts, ends):
        """Gives the function that makes a page's input. Each page gets its own copy, which the script may change."""
        starts, ends = starts.astype(int).tolist(), ends.astype(int).tolist()
        if port.get("isPoint"):
            return lambda page: (read_values(port, cells[starts[page] : ends[page]], self.call) or [None])[0]
        index, name = index_of(times, self.call["zone"]), port["name"]
        if port["kind"] == "number":
            return lambda page: pd.Series(
                cells[starts[page] : ends[page]].copy(), index[starts[page] : ends[page]], name=name, copy=False
            )
        return lambda page: pd.Series(
            read_values(port, cells[starts[page] : ends[page]], self.call),
            index[starts[page] : ends[page]],
            name=name,
            dtype={"boolean": bool, "time": None}.get(port["kind"], object),
        )

    def run_series(self, code, used, columns):
        starts, ends, *given = columns
        pagers = {port["name"]: self.pager(port, *given[4 * i : 4 * i + 4]) for i, port in enumerate(self.inputs)}
        if "page" in used and "page" not in pagers and all(port["name"] != "page" for port in self.outputs):
            left, right = index_of(starts, self.call["zone"]), index_of(ends, self.call["zone"])
            pagers["page"] = lambda page: pd.Interval(left[page], right[page], closed="left")
        kept = [([np.empty(0)], [np.empty(0)]) for _ in self.outputs]
        until = time.monotonic() + self.limits["callMs"] / 1000
        samples = 0
        for page, (self.time, end) in enumerate(zip(starts.tolist(), ends.tolist())):
            self.begin_page()
            before = 16 * samples + self.texts.size
            self.names = {**self.builtins, **{name: pager(page) for name, pager in pagers.items()}}
            exec(code, self.names)
            for port, (kept_times, kept_cells) in zip(self.outputs, kept):
                if port["name"] in self.names:
                    self.assigned.add(port["name"])
                if self.names.get(port["name"]) is not None:
                    times, cells = write_series(port, self.names[port["name"]], self.texts)
                    inside = (times >= self.time) & (times < end)
                    kept_times.append(times[inside])
                    kept_cells.append(cells[inside])
                    samples += len(kept_times[-1])
            size = 16 * samples + self.texts.size
            refuse_if_larger("the outputs of one page take", size - before, self.limits["replyBytes"])
            if size > self.limits["replyBytes"] / 4 or time.monotonic() > until:
                break
        return self.reply(pages=page + 1), [np.concatenate(parts) for output in kept for parts in output]
