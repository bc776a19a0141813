"""Python UDFs: values both ways, and what happens when they go wrong."""

import signal
import textwrap
from pathlib import Path

from workspace import TROTTER, Workspace, wait_until


class Python(Workspace):
    def udf(self, code, generate, *argv, rows="1\n", schema="AS (n:int)", using="jython", **options):
        self.write("udfs.py", textwrap.dedent(code) if isinstance(code, str) else code)
        self.write("in", rows)
        return self.script(
            f"REGISTER 'udfs.py' USING {using} AS u; A = LOAD 'in' {schema};\n"
            f"B = FOREACH A GENERATE {generate}; DUMP B;",
            *argv,
            **options,
        )

    def test_streaming_python_is_python_3(self):
        code = """
            @outputSchema("t:(half:double, text:chararray, none:{(n:int)})")
            def f(n):
                print("dropped")
                return n / 2, f"{round(2.5)}", []
            """
        self.assertEqual(self.udf(code, "u.f(n)", using="streaming_python").stdout, "((0.5,2,{}))\n")

    def test_rarer_types_pass_both_ways(self):
        code = """
            import collections, datetime
            @outputSchema("t:(day:datetime, big:biginteger, price:bigdecimal, set:{(n:long)}, m:map[int])")
            def f(day, big, price):
                Row = collections.namedtuple("Row", "a b c d e")
                return Row(day + datetime.timedelta(1), -big * big, price * 2, set([2 ** 40]), {1: "2"})
            """
        done = self.udf(
            code,
            "u.f(d, b, p)",
            rows="2020-02-28T01:02:03.004+02:00\t100000000000\t0.10\n",
            schema="AS (d:datetime, b:biginteger, p:bigdecimal)",
        )
        self.assertEqual(
            done.stdout,
            "((2020-02-29T01:02:03.004+02:00,-10000000000000000000000,0.20,{(1099511627776)},[1#2]))\n",
        )

    def test_whole_columns_arrive_as_their_rows_do(self):
        code = "def f(*fields): return ascii(fields)"
        schema = "AS (s:chararray, i:int, l:long, d:double)"
        for last, seen in [
            ("\U0001f600\t2\t3\t4", r"('\U0001f600', 2, 3, 4.0)"),
            ("a\0b\t2\t3\t4", r"('a\x00b', 2, 3, 4.0)"),
            ("\t\t\t", "(None, None, None, None)"),
        ]:
            rows = f"é\t-1\t{-(2**40)}\t0.1\n{last}\n"
            done = self.udf(code, "u.f(s, i, l, d)", rows=rows, schema=schema, using="streaming_python")
            self.assertEqual(done.stdout, f"(('\\xe9', -1, -1099511627776, 0.1))\n({seen})\n")

    def test_a_row_without_a_schema_is_spread(self):
        code = "def f(*fields): return '+'.join(each.tostring() for each in fields)"
        self.assertEqual(self.udf(code, "u.f(*)", rows="a\tb\nc\n", schema="").stdout, "(a+b)\n(c)\n")

    def test_split_text_and_raw_bytes_stay_apart_in_a_row_without_a_schema(self):
        self.write("udfs.py", "def kind(value): return isinstance(value, basestring)")
        self.write("in", "é\té\n")
        for fields, text, raw in (
            ("FLATTEN(STRSPLIT(s)), r", "$0", "$1"),
            ("r, FLATTEN(STRSPLIT(s))", "$1", "$0"),
        ):
            done = self.script(
                "REGISTER 'udfs.py' USING jython AS u; A = LOAD 'in' AS (s:chararray, r);"
                f"B = FOREACH A GENERATE {fields};"
                f"C = FOREACH B GENERATE u.kind({text}), SIZE({text}), u.kind({raw}), SIZE({raw}); DUMP C;"
            )
            self.assertEqual(done.stdout, "(true,1,false,2)\n")

    def test_many_rows_keep_their_order_across_workers(self):
        code = "@outputSchema('b:{(n:int)}')\ndef f(n): return range(2500 if n == 7 else n % 3)"
        rows = "".join(f"{n}\n" for n in range(100000))
        done = self.udf(code, "n, COUNT(u.f(n))", "--threads", "3", rows=rows)
        self.assertEqual(done.stdout, "".join(f"({n},{2500 if n == 7 else n % 3})\n" for n in range(100000)))

    def test_files_as_people_save_them(self):
        code = "@outputSchema('s:chararray')\r\ndef f(n):\r\n    return u'é'"
        for saved in [
            code.encode("utf-8-sig"),
            code.encode("utf-16"),
            f"# coding: latin-1\n{code}".encode("latin-1"),
        ]:
            self.assertEqual(self.udf(saved, "u.f(n)").stdout, "(é)\n")
            self.trotter("check", "job.pig")

    def test_a_module_beside_the_file_is_python_2_as_well(self):
        self.write("helper.py", "def half(n): return n / 2\n")
        self.assertEqual(self.udf("from helper import half", "u.half(7)").stdout, "(3)\n")
        self.assertNotIn("__pycache__", self.names())

    def test_an_exception_shows_its_line_and_the_row(self):
        said = self.udf("def f(n):\n    return 10 / n\n", "u.f(n)", rows="5\n0\n", status=2).stderr
        for words in [
            "u.f failed on the arguments (0)",
            'udfs.py", line 2, in f',
            "return 10 / n",
            "ZeroDivisionError",
        ]:
            self.assertIn(words, said)

    def test_an_exception_in_any_batch_shows_its_row(self):
        rows = "".join(f"{n}\n" for n in range(12_000))
        for late in 5_000, 9_000:  # The second batch is called in another way than the first and third.
            for failure, name in ("1 / 0", "ZeroDivisionError"), ("next(iter([]))", "StopIteration"):
                code = f"def f(n): return {failure} if n == {late} else n"
                said = self.udf(code, "u.f(n)", rows=rows, status=2).stderr
                self.assertIn(f"on the arguments ({late})", said)
                self.assertIn(name, said)

    def test_a_python_with_other_bytecode_runs_the_same(self):
        other = "import sys, importlib._bootstrap_external as b; b.MAGIC_NUMBER = b'none'; exec(sys.argv[2])"
        self.write("other", f'#!/bin/sh\nexec python3 -B -c "{other}" "$@"\n')
        (self.folder / "other").chmod(0o755)
        choice = f"-Dpig.streaming.udf.python.command={self.folder}/other"
        self.assertEqual(self.udf("def f(n): return n / 2", "u.f(n)", choice, rows="7\n").stdout, "(3)\n")

    def test_a_worker_that_goes_wrong_fails_the_job(self):
        for body, words in [
            ("os._exit(3)", "exited with status 3"),
            ("os.kill(os.getpid(), 9)", "killed by signal 9"),
            ("next(iter([]))", "StopIteration"),
            ("object()", "no type for a Python object"),
            ("reduce(lambda inner, _: (inner,), range(300), ())", "nested more than 200 deep"),
        ]:
            self.assertIn(words, self.udf(f"import os\ndef f(n): return {body}", "u.f(n)", status=2).stderr)

    def test_schemas_that_cannot_be_used_are_named(self):
        self.assertIn(
            "put several in a tuple",
            self.udf("@outputSchema('a:int, b:int')\ndef f(): pass", "u.f()", status=6).stderr,
        )
        self.assertIn(
            "'a:integer' of u.f", self.udf("@outputSchema('a:integer')\ndef f(): pass", "n", status=6).stderr
        )

    def test_a_misspelt_function_gets_the_near_name(self):
        self.assertIn("did you mean 'u.shout'?", self.udf("def shout(): pass", "u.Shout()", status=6).stderr)

    def test_check_runs_nothing(self):
        self.write("udfs.py", "open('ran', 'w')\n@outputSchema('s:chararray')\ndef f(n): pass\n")
        start = "REGISTER 'udfs.py' USING jython AS u; A = LOAD 'in' AS (n:int); B = FOREACH A GENERATE"
        self.write("good.pig", f"{start} UPPER(u.f(n)); DUMP B;")
        self.write("bad.pig", f"{start} u.f(n) + 1; DUMP B;")
        self.trotter("check", "good.pig")
        self.assertIn("cannot apply +", self.trotter("check", "bad.pig", status=1).stdout)
        self.assertNotIn("ran", self.names())

    def test_an_interrupt_ends_a_worker_that_hangs(self):
        self.write("in", "1\n")
        self.write(
            "udfs.py", "import os, time\ndef f():\n  os.symlink(str(os.getpid()), 'pid')\n  time.sleep(600)\n"
        )
        job = self.start(
            TROTTER,
            "run",
            "-e",
            "REGISTER 'udfs.py' USING jython; B = FOREACH (LOAD 'in') GENERATE f(); DUMP B;",
        )
        wait_until((self.folder / "pid").is_symlink)
        job.send_signal(signal.SIGINT)
        job.wait(30)
        self.assertFalse(Path("/proc", (self.folder / "pid").readlink()).exists())
