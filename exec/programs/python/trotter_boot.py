"""The argument of `python3 -c`: reads the other modules from standard input, and serves."""

import gc
import sys

gc.disable()  # These modules are never garbage, and to search them would slow the start.
del sys.path[0]  # Code must not come from the working folder by accident.
sys.dont_write_bytecode = True

from _pickle import loads  # type: ignore[import]  # noqa: E402
from importlib.machinery import ModuleSpec, SourceFileLoader  # noqa: E402

size = int.from_bytes(sys.stdin.buffer.read(8), "little")
is_jython, bundle = loads(sys.stdin.buffer.read(size))
modules: dict[str, tuple[bytes, bytes]] = loads(bundle)


class OwnModule(SourceFileLoader):
    """As with any module, Python compiles the source if the bytecode is for another version."""

    @classmethod
    def find_spec(cls, name: str, *_: object) -> object:
        return ModuleSpec(name, cls(name, "<trotter>/" + name)) if name in modules else None

    def path_stats(self, _: str) -> dict[str, int]:
        return {"mtime": 0}

    def get_data(self, path: str) -> bytes:
        source, bytecode = modules[self.name]
        return source if path == self.path else bytecode


sys.meta_path.insert(0, OwnModule)  # type: ignore[arg-type]
if is_jython:
    __import__("trotter_py2_meaning")  # A spare worker has the time for it now.
worker = __import__("trotter_worker")
gc.freeze()
gc.enable()
worker.serve(sys.stdin.buffer)
