"""Pickles a script's values. Plain `pickle` takes no module, nor a function or a class that the script defines."""

import base64
import builtins
import importlib
import io
import pickle
import types

PROTOCOL = 4
FUNCTION_ATTRIBUTES = ("__name__", "__qualname__", "__doc__", "__defaults__", "__kwdefaults__", "__dict__")
# Python makes these anew for each class.
MADE_FOR_A_CLASS = (types.GetSetDescriptorType, types.MemberDescriptorType)
HEAP_TYPE = 1 << 9


def new_function(key, closure):
    """Stands in a pickle for `Reader.new_function`, which knows the script."""
    raise NotImplementedError


def new_cell():
    return types.CellType()


def set_attributes(target, attributes):
    for name, value in attributes.items():
        setattr(target, name, value)


def made(maker, arguments, attributes):
    """Attributes are set once the object exists, so they may refer back to it."""
    return maker, arguments, attributes, None, None, set_attributes


def is_class_of_script(value):
    """A script has no module, so Python says that its classes are built in."""
    is_defined = type(value) is type and value.__flags__ & HEAP_TYPE
    return is_defined and value.__module__ == "builtins" and getattr(builtins, value.__name__, None) is not value


class Writer(pickle.Pickler):
    def __init__(self, file, program):
        super().__init__(file, PROTOCOL)
        self.program = program

    def reducer_override(self, value):
        if isinstance(value, types.ModuleType):
            return importlib.import_module, (value.__name__,)
        if isinstance(value, types.FunctionType):
            key = next((key for key, code in self.program.codes.items() if code is value.__code__), None)
            attributes = {name: getattr(value, name) for name in FUNCTION_ATTRIBUTES}
            return made(new_function, (key, value.__closure__), attributes) if key else NotImplemented
        if isinstance(value, types.CellType):
            return made(new_cell, (), {"cell_contents": value.cell_contents})
        if isinstance(value, (staticmethod, classmethod)):
            return type(value), (value.__func__,)
        if isinstance(value, property):
            return property, (value.fget, value.fset, value.fdel)
        if is_class_of_script(value):
            own = {name: each for name, each in vars(value).items() if not isinstance(each, MADE_FOR_A_CLASS)}
            first = {name: own.pop(name) for name in ("__module__", "__slots__") if name in own}
            return made(type, (value.__name__, value.__bases__, first), own)
        return NotImplemented


class Reader(pickle.Unpickler):
    def __init__(self, file, program, names):
        super().__init__(file)
        self.program, self.names = program, names

    def new_function(self, key, closure):
        return types.FunctionType(self.program.codes[key], self.names, closure=closure)

    def find_class(self, module, name):
        found = super().find_class(module, name)
        return self.new_function if found is new_function else found


def to_text(program, *values):
    """What the values share, they share again when they are read."""
    file = io.BytesIO()
    writer = Writer(file, program)
    for value in values:
        writer.dump(value)
    return base64.b64encode(file.getvalue()).decode()


def from_text(program, names, text):
    """Gives the values in turn. The script's functions get `names` as their top level."""
    data = base64.b64decode(text)
    file = io.BytesIO(data)
    reader = Reader(file, program, names)
    while file.tell() < len(data):
        yield reader.load()
