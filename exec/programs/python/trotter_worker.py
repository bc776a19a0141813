"""A process that runs the functions of one file, a batch at a time.

Each message is its length in eight bytes, then a pickle. A request is the name of a method of
Worker with its arguments. The reply is (what was printed, the failure or None, the result).
Imports are put off where they can be, since every job with a UDF waits for them.
"""

from __future__ import annotations

import array
import io
import os
import sys
from importlib.machinery import ModuleSpec
from time import perf_counter
from types import CodeType, FunctionType, ModuleType

import pig_util

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from pickle import Pickler, Unpickler
    from typing import Any, BinaryIO
else:
    from _pickle import Pickler, Unpickler  # The same, without the imports of `pickle`.

OWN_FILE_PREFIX = "<trotter>/"
PYTHON2_NAMES = {"basestring", "unicode", "unichr", "xrange", "long", "cmp", "reduce"}
PYTHON2_METHODS = {"has_key", "iteritems", "iterkeys", "itervalues"}


class Failure(Exception):
    """Has the whole message for the user."""


class JavaBytes(array.array):  # type: ignore[type-arg]
    """A bytearray as Jython shows it: signed bytes."""

    def tostring(self) -> str:
        return self.tobytes().decode(errors="surrogateescape")


JavaBytes.__name__ = "array"  # As it prints in Jython.


def read_datetime(text: str) -> Any:
    from datetime import datetime

    return datetime.fromisoformat(text.replace("Z", "+00:00"))


def read_decimal(text: str) -> Any:
    from decimal import Decimal

    return Decimal(text)


def constructors(is_jython: bool) -> list[Callable[[Any], Any]]:
    """For what a pickle has no form for, or a slow one, in the order of pickle.c's Constructor."""
    return [
        lambda data: JavaBytes("b", data) if is_jython else bytearray(data),
        read_datetime,
        int,
        lambda text: read_decimal(text) if is_jython else float(text),
        float,
        lambda text: text.split("\0"),
        lambda data: memoryview(data).cast("i").tolist(),
        lambda data: memoryview(data).cast("q").tolist(),
        lambda data: memoryview(data).cast("d").tolist(),
    ]


def compile_loop(spreads: tuple[bool, ...]) -> Callable[..., list[Any]]:
    names = [f"a{number}" for number in range(len(spreads))]
    arguments = ", ".join("*" * is_row + name for name, is_row in zip(names, spreads))
    rows = "zip(*columns)" if len(names) > 1 else "columns[0]"
    source = f"lambda f, *columns: [f({arguments}) for {', '.join(names) or '_'} in {rows}]"
    loop: Callable[..., list[Any]] = eval(compile(source, OWN_FILE_PREFIX + "loop", "eval"))
    return loop


def mapped(function: Any, *columns: Any) -> list[Any]:
    return list(map(function, *columns))


class Caller:
    """Calls a function on each row. Whether `map` or a loop that spells out the arguments is faster
    depends on the processor and on Python's version, by up to a third, so the first batches try both."""

    TRIALS = 16

    def __init__(self, spreads: tuple[bool, ...]) -> None:
        ways = [compile_loop(spreads)] + [mapped] * (bool(spreads) and not any(spreads))
        self.untried = ways * self.TRIALS
        self.best = ways[0]
        self.least_time = float("inf")  # for a row

    def __call__(self, count: int, *arguments: Any) -> list[Any]:
        way = self.untried.pop(0) if self.untried else self.best
        start = perf_counter()
        results = way(*arguments)
        time = (perf_counter() - start) / max(count, 1)
        if len(results) < count:
            raise StopIteration  # The function did, which `map` took for the end.
        if self.untried and time < self.least_time:
            self.best, self.least_time = way, time
        return results


def unpickler(makers: list[Callable[[Any], Any]]) -> type[Unpickler]:
    return type("Reader", (Unpickler,), {"persistent_load": staticmethod(makers.__getitem__)})


class NotPlain(Exception):
    pass


class PlainPickler(Pickler):
    """Takes only the built-in types, which is all that the engine reads."""

    def reducer_override(self, _: object) -> Any:
        raise NotPlain


def plain_pickle(value: object) -> bytes:
    out = io.BytesIO()
    pickler = PlainPickler(out, 3)
    pickler.fast = True
    pickler.dump(value)
    return out.getvalue()


def plain(value: Any) -> object:
    """Dates and decimals become text, which the engine then reads as the declared type."""
    kind = type(value)
    if value is None or kind in (bool, int, float, str, bytes):
        return value
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    if isinstance(value, dict):
        return {plain(key): plain(item) for key, item in value.items()}
    if isinstance(value, (bytes, bytearray, JavaBytes)):
        return bytes(value)
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, (int, float)):
        return int(value) if isinstance(value, int) else float(value)
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if kind.__name__ == "Decimal":
        return str(value)
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if hasattr(value, "__iter__"):
        return list(map(plain, value))
    raise TypeError(f"Pig has no type for a Python {kind.__name__}")


def decode_source(source: bytes) -> str:
    if source[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return source.decode("utf-16").replace("\r\n", "\n")
    if source.isascii() and b"\r" not in source:
        return source.decode()  # The general way imports `tokenize`, which takes a third of the start.
    from importlib.util import decode_source as decode_as_declared

    return decode_as_declared(source)


def needs_python2(code: CodeType) -> bool:
    """Whether it uses a name that only Python 2 has, and that it does not define itself."""
    codes = [code]
    for each in codes:
        codes.extend(inner for inner in each.co_consts if isinstance(inner, CodeType))
    if not any((PYTHON2_NAMES | PYTHON2_METHODS).intersection(each.co_names) for each in codes):
        return False
    import dis

    seen = {
        (op.opname, op.argval)
        for each in codes
        for op in dis.get_instructions(each)
        if op.opcode in dis.hasname
    }
    if {("LOAD_ATTR", "version_info"), ("LOAD_NAME", "NameError"), ("IMPORT_NAME", "six")} & seen:
        return False  # It is written for both.
    defined = {name for op, name in seen if op.startswith(("STORE", "IMPORT"))}
    names = {name for op, name in seen if op in ("LOAD_GLOBAL", "LOAD_NAME")} & PYTHON2_NAMES
    methods = {name for op, name in seen if op in ("LOAD_ATTR", "LOAD_METHOD")} & PYTHON2_METHODS
    return bool((names | methods) - defined)


class Worker:
    """Also the finder and loader of the user's other modules, which may be Python 2 as well."""

    def __init__(self) -> None:
        self.is_jython = self.is_python2 = False
        self.reader = unpickler([])
        self.attachments: dict[str, tuple[str, bytes]] = {}
        self.folders: list[str] = []
        self.sources: dict[str, bytes] = {}
        self.functions: dict[str, Any] = {}
        self.callers: dict[tuple[str, tuple[bool, ...]], Caller] = {}

    def find_spec(self, name: str, path: Any = None, _target: Any = None) -> ModuleSpec | None:
        if name in self.attachments:
            file, source = self.attachments[name]
            self.sources[file] = source
            return ModuleSpec(name, self, origin=file)  # type: ignore[arg-type]
        from importlib.machinery import PathFinder

        if not self.is_python2 or name.split(".")[0] in getattr(sys, "stdlib_module_names", ()):
            return None
        spec = PathFinder.find_spec(name, path)
        origin = spec.origin or "" if spec else ""
        top = os.path.join("", *name.split("."))
        files = [
            os.path.join(folder, top + end) for folder in self.folders for end in (".py", "/__init__.py")
        ]
        if not spec or origin not in files:
            return None
        with open(origin, "rb") as opened:
            self.sources[origin] = opened.read()
        spec.loader = self  # type: ignore[assignment]
        return spec

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        self.run_file(module.__spec__.origin, vars(module))

    def run_file(self, file: str, scope: dict[str, Any]) -> None:
        text = decode_source(self.sources[file])
        refusal = None
        if not self.is_python2:
            try:
                code = compile(text, file, "exec", dont_inherit=True)
                self.is_python2 = needs_python2(code)
            except SyntaxError as error:
                refusal = error
        if self.is_python2 or refusal:
            from trotter_py2_meaning import compile_python2
            from trotter_py2_runtime import BUILTINS

            try:
                code = compile_python2(text, file)
            except SyntaxError as error:
                raise (
                    refusal if refusal and (refusal.lineno or 0) >= (error.lineno or 0) else error
                ) from None
            self.is_python2 = True
            scope["__builtins__"] = BUILTINS
        scope["__file__"] = file
        exec(code, scope)

    def load(
        self,
        file: str,
        source: bytes,
        is_jython: bool,
        folders: list[str],
        attachments: list[tuple[str, bytes]],
    ) -> object:
        """Runs the file. Gives each function's name, its schema, and whether it computes one."""
        self.is_jython = self.is_python2 = is_jython
        self.reader = unpickler(constructors(is_jython))
        self.sources[file] = source
        self.attachments = {
            os.path.basename(name)[:-3]: (name, text) for name, text in attachments if name.endswith(".py")
        }
        self.folders = [os.path.abspath(folder) for folder in folders]
        sys.path.extend(self.folders)
        sys.meta_path.insert(0, self)
        module = sys.modules["__lib__"] = ModuleType("__lib__")
        scope = vars(module)
        scope.update((name, getattr(pig_util, name)) for name in pig_util.__all__)
        given = set(scope)
        try:
            self.run_file(file, scope)
        except SystemExit as end:
            if end.code:
                raise
        self.functions = {
            name: value
            for name, value in scope.items()
            if name not in given and (isinstance(value, FunctionType) or hasattr(value, "outputSchema"))
        }
        return [
            (name, getattr(function, "outputSchema", None), hasattr(function, "outputSchemaFunction"))
            for name, function in self.functions.items()
            if not hasattr(function, "schemaFunction")
        ]

    def schema(self, name: str, input_schema: str) -> object:
        wanted = self.functions[name].outputSchemaFunction
        marked = [each for each in self.functions.values() if getattr(each, "schemaFunction", None) == wanted]
        maker = self.functions.get(wanted, marked[0] if marked else None)
        if maker is None:
            raise Failure(f"there is no schema function {wanted}")
        return str(maker(input_schema))

    def call(self, name: str, count: int, spreads: list[bool], *columns: list[Any]) -> object:
        """A column that `spreads` holds whole rows, whose fields are the arguments."""
        function = self.functions[name]
        code = getattr(function, "__code__", None)
        takes_nothing = self.is_jython and code and not code.co_argcount and not code.co_flags & 4
        shape = () if takes_nothing else tuple(spreads)
        if (name, shape) not in self.callers:
            self.callers[name, shape] = Caller(shape)
        first: Any = iter(columns[0] if columns else range(count))
        try:
            results = self.callers[name, shape](count, function, first, *columns[1:])
        except (Exception, SystemExit) as error:
            failed = count - first.__length_hint__() - 1
            row = ", ".join(repr(column[failed]) for column in columns)
            row = row if len(row) <= 200 else row[:200] + "..."
            raise Failure(f"on the arguments ({row}):\n{self.describe(error)}") from None
        if self.is_python2 and "bytearray" in str(getattr(function, "outputSchema", "")):
            from trotter_py2_runtime import with_real_bytes

            return with_real_bytes(results)
        return results

    def describe(self, error: BaseException) -> str:
        """The last few of the user's own frames, and the exception."""
        import traceback

        frames = [
            frame
            for frame in traceback.extract_tb(error.__traceback__)
            if not frame.filename.startswith((OWN_FILE_PREFIX, "<frozen"))
        ]
        lines = []
        for frame in frames[-4:]:
            text = frame.line or ""
            if frame.filename in self.sources and frame.lineno and not isinstance(error, SyntaxError):
                text = "".join(
                    decode_source(self.sources[frame.filename]).split("\n")[frame.lineno - 1 : frame.lineno]
                )
            lines.append(
                f'  File "{frame.filename}", line {frame.lineno}, in {frame.name}\n    {text.strip()[:100]}\n'
            )
        return "".join(lines + traceback.format_exception_only(type(error), error)).rstrip()

    def answer(self, request: bytes, printed: io.StringIO) -> bytes:
        reader = self.reader(io.BufferedReader(io.BytesIO(request), len(request)))  # type: ignore[arg-type]
        try:
            method, *arguments = reader.load()
            result = getattr(self, method)(*arguments)
            try:
                return plain_pickle((printed.getvalue(), None, result))
            except NotPlain:
                result = plain(result)
                return plain_pickle((printed.getvalue(), None, result))
        except Failure as failure:
            return plain_pickle((printed.getvalue(), str(failure), None))
        except (Exception, SystemExit) as error:
            return plain_pickle((printed.getvalue(), "with:\n" + self.describe(error), None))


def serve(requests: BinaryIO) -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdin = io.StringIO()
    sys.stdout = printed = io.StringIO()
    worker = Worker()
    while header := requests.read(8):
        reply = worker.answer(requests.read(int.from_bytes(header, "little")), printed)
        printed.seek(0)
        printed.truncate()
        sys.stderr.flush()
        replies.write(len(reply).to_bytes(8, "little") + reply)
        replies.flush()
