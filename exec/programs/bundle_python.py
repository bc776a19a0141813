"""Usage: bundle_python.py OUTPUT MODULE.py...

Packs the worker's modules, for the program to embed. Each comes with its bytecode, since to compile
them all would be a quarter of a worker's start.
"""

import pickle
import py_compile
import sys
import tempfile
from pathlib import Path


def bytecode(file: Path) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        compiled = Path(folder, "module.pyc")
        mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
        py_compile.compile(str(file), str(compiled), file.name, doraise=True, invalidation_mode=mode)
        return compiled.read_bytes()


output, *files = map(Path, sys.argv[1:])
bundle = pickle.dumps({file.stem: (file.read_bytes(), bytecode(file)) for file in files}, 4)
if not output.exists() or output.read_bytes() != bundle:  # To write it makes the build link again.
    output.write_bytes(bundle)
