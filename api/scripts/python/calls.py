"""Runs one call: a page of rows, or many pages of series."""

import math
import signal
import time

import numpy as np
import pandas as pd

from cells import Misuse, Texts, index_of, read_series, read_values, write_series, writer_of
from namespace import Namespace
from programs import program_of


class TooSlow(BaseException):
    pass


def refuse_if_larger(what, size, limit):
    if size > limit:
        raise Misuse(f"{what} more than {limit >> 10} KiB")


class Run:
    def __init__(self, call):
        self.call, self.limits = call, call["limits"]
        self.inputs, self.outputs = call["program"]["inputs"], call["program"]["outputs"]
        self.texts, self.printed, self.assigned = Texts(), [], set()
        self.builtins = {"np": np, "pd": pd, "math": math, "print": self.print}
        self.names, self.namespace = {}, None
        # Of the row or the page that is running.
        self.time = None

    def print(self, *values, sep=" ", **_):
        if len(self.printed) < self.call["lines"]:
            self.printed.append({"time": self.time, "text": sep.join(map(str, values))[: self.limits["line"]]})

    def forget(self):
        self.names.clear()
        self.texts, self.namespace = Texts(), None

    def reply(self, **fields):
        done = {"texts": list(self.texts.numbers), "printed": self.printed, "assigned": sorted(self.assigned)}
        return {"state": None, "pages": 0, "error": None, "isSpent": False, **done, **fields}

    def begin_page(self):
        signal.setitimer(signal.ITIMER_REAL, self.limits["pageMs"] / 1000)

    def finish(self, columns):
        self.begin_page()
        program = program_of(self.call["program"]["source"])
        if self.call["mode"] == "check":
            return self.reply(), []
        return (self.run_rows if self.call["mode"] == "rows" else self.run_series)(program, columns)

    def run_rows(self, program, columns):
        times, *given = columns
        self.namespace = Namespace(program, self.call, self.builtins)
        names = self.names = self.namespace.names
        run_row = self.namespace.run_row
        # A Timestamp for each row costs more than most scripts do.
        values = {"time": index_of(times, self.call["zone"])} if "time" in program.used else {}
        values.update({port["name"]: read_values(port, cells, self.call) for port, cells in zip(self.inputs, given)})
        for port in self.outputs:
            values.pop(port["name"], None)
        outputs = [(port["name"], writer_of(port, self.texts), [math.nan] * len(times)) for port in self.outputs]
        for row, (self.time, *cells) in enumerate(zip(times.tolist(), *values.values())):
            run_row(zip(values, cells))
            for name, write, column in outputs:
                if name in names:
                    self.assigned.add(name)
                    column[row] = write(names[name])
        refuse_if_larger("the outputs of one page take", self.texts.size, self.limits["replyBytes"])
        return self.reply(state=self.namespace.checkpoint(), pages=1), [column for _, _, column in outputs]

    def pager(self, port, times, cells, starts, ends):
        """Gives the function that makes a page's input. Each page gets its own copy, which the script may change."""
        starts, ends = starts.astype(int).tolist(), ends.astype(int).tolist()
        if port.get("isPoint"):
            return lambda page: (read_values(port, cells[starts[page] : ends[page]], self.call) or [None])[0]
        index, has_frames = index_of(times, self.call["zone"]), self.call["program"].get("frames")

        def input_of(page):
            within = slice(starts[page], ends[page])
            series = read_series(port, cells[within], index[within], self.call)
            return series.to_frame() if has_frames else series

        return input_of

    def run_series(self, program, columns):
        starts, ends, *given = columns
        pagers = {port["name"]: self.pager(port, *given[4 * i : 4 * i + 4]) for i, port in enumerate(self.inputs)}
        if "page" in program.used and "page" not in pagers and all(port["name"] != "page" for port in self.outputs):
            left, right = index_of(starts, self.call["zone"]), index_of(ends, self.call["zone"])
            pagers["page"] = lambda page: pd.Interval(left[page], right[page], closed="left")
        kept = [([np.empty(0)], [np.empty(0)]) for _ in self.outputs]
        until = time.monotonic() + self.limits["callMs"] / 1000
        samples = 0
        for page, (self.time, end) in enumerate(zip(starts.tolist(), ends.tolist())):
            self.begin_page()
            before = 16 * samples + self.texts.size
            self.names = {**self.builtins, **{name: pager(page) for name, pager in pagers.items()}}
            exec(program.code, self.names)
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
