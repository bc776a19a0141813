"""Jobs that are larger than their memory, and jobs that are large in other ways."""

import bz2
import gzip
import json
import lzma
import random
import unittest
from collections import Counter, defaultdict

from workspace import TROTTER, Workspace

ROWS = 60_000
LOAD = "rows = LOAD 'rows' AS (id:int, kind:chararray, note:chararray);\n"


def make_rows():
    """About 24 MB, of which one kind has two thirds."""
    chance = random.Random(1)
    ids = chance.sample(range(ROWS), ROWS)
    return [(i, f"k{i % 997}" if i % 3 == 0 else "heavy", chance.randbytes(200).hex()) for i in ids]


DATA = make_rows()
TEXT = "".join(f"{i}\t{kind}\t{note}\n" for i, kind, note in DATA)


class Stored(Workspace):
    def stored(self):
        parts = sorted((self.folder / "out").glob("part-*"))
        return [tuple(line.split("\t")) for part in parts for line in part.read_text().splitlines()]

    def assert_rows(self, found, expected, ordered=False):
        expected = [tuple(map(str, row)) for row in expected]
        self.assertEqual(len(found), len(expected))
        self.assertTrue(
            found == expected if ordered else Counter(found) == Counter(expected), "the rows differ"
        )


class Spilling(Stored):
    def setUp(self):
        super().setUp()
        self.write("rows", TEXT)
        self.spills = self.top / "spills"
        self.spills.mkdir()

    def command(self, script):
        options = ["--memory", "16M", "--spill-dir", self.spills, "--stats", "stats.json"]
        return [TROTTER, "run", *options, "-e", f"{LOAD}{script}\nSTORE out INTO 'out';"]

    def check(self, script, expected, ordered=False):
        self.call(*self.command(script))
        self.assertGreater(
            json.loads((self.folder / "stats.json").read_text())["steps"][0]["spilled_bytes"], 0
        )
        self.assertEqual(list(self.spills.iterdir()), [])
        self.assert_rows(self.stored(), expected, ordered)

    def test_a_sort_keeps_equal_keys_in_order(self):
        self.check(
            "out = ORDER rows BY kind DESC;", sorted(DATA, key=lambda row: row[1], reverse=True), ordered=True
        )

    def test_rank(self):
        ranked = [(rank, *row) for rank, row in enumerate(sorted(DATA, key=lambda row: row[2]), 1)]
        self.check("out = RANK rows BY note DENSE;", ranked, ordered=True)

    def test_distinct(self):
        self.check("out = DISTINCT (UNION rows, rows);", DATA)

    def test_aggregation_with_text_in_its_states(self):
        groups = defaultdict(list)
        for i, _, note in DATA:
            groups[i % 40_000].append(note)
        script = "out = FOREACH (GROUP rows BY id % 40000) GENERATE group, COUNT(rows), MAX(rows.note);"
        self.check(script, [(key, len(notes), max(notes)) for key, notes in groups.items()])

    def test_the_first_of_each_group(self):
        script = """out = FOREACH (GROUP rows BY id / 2) {
            sorted = ORDER rows BY id DESC; first = LIMIT sorted 1; GENERATE FLATTEN(first); };"""
        self.check(script, [row for row in DATA if row[0] % 2])

    def test_an_outer_join_whose_one_key_is_over_the_budget(self):
        self.write("kinds", "heavy\tx\nheavy\ty\nk3\tz\nnone\tw\n")
        labels = {"heavy": "xy", "k3": "z"}
        joined = [(kind, x, i, kind, note) for i, kind, note in DATA for x in labels.get(kind, "")]
        lone = [("none", "w", "", "", "")]
        load = "kinds = LOAD 'kinds' AS (name:chararray, label:chararray);"
        self.check(f"{load} out = JOIN kinds BY name LEFT, rows BY kind USING 'replicated';", joined + lone)

    def test_a_full_join_of_two_large_sides(self):
        script = """other = FOREACH rows GENERATE id + 100 AS id, note;
            out = FOREACH (JOIN rows BY id FULL, other BY id) GENERATE rows::note, other::note;"""
        notes = {i: note for i, _, note in DATA}
        self.check(script, [(notes.get(i, ""), notes.get(i - 100, "")) for i in range(ROWS + 100)])

    def test_a_bag_over_the_budget_is_ordered_and_flattened(self):
        script = "out = FOREACH (GROUP rows ALL) { sorted = ORDER rows BY note; GENERATE FLATTEN(sorted); };"
        self.check(script, sorted(DATA, key=lambda row: row[2]), ordered=True)

    def test_a_bag_over_the_budget_is_stored(self):
        bag = ",".join(f"({i},{kind},{note})" for i, kind, note in DATA)
        self.check("out = GROUP rows ALL;", [("all", f"{{{bag}}}")])

    def test_a_spill_that_cannot_be_written_leaves_no_output(self):
        limited = ["sh", "-c", 'trap "" XFSZ; ulimit -f 1000; exec "$@"', "sh"]
        done = self.call(*limited, *self.command("out = ORDER rows BY note;"), status=2)
        self.assertIn(f"cannot spill to {self.spills}", done.stderr)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["rows", "stats.json"])


class LargeSorts(Stored):
    """Large enough to be dealt into ranges while they are read, by keys from their start."""

    COUNT = 400_000

    def sort(self, keys, memory="64M", threads=2, width=200):
        """Gives the share of the input that was spilled."""
        rows = [(key, i, "x" * width) for i, key in enumerate(keys)]
        size = self.write("rows", "".join(f"{key}\t{i}\t{pad}\n" for key, i, pad in rows)).stat().st_size
        script = "a = LOAD 'rows' AS (k:int, i:int, pad); b = ORDER a BY k; STORE b INTO 'out';"
        options = ["--memory", memory, "--threads", str(threads), "--stats", "stats.json"]
        self.call(TROTTER, "run", *options, "-e", script)
        self.assert_rows(self.stored(), sorted(rows), ordered=True)
        return json.loads((self.folder / "stats.json").read_text())["steps"][0]["spilled_bytes"] / size

    def test_shuffled_rows_are_spilled_once(self):
        keys = random.Random(2).choices(range(5000), k=self.COUNT)
        self.assertTrue(0 < self.sort(keys) < 1.2)

    def test_a_spill_long_enough_to_bypass_the_page_cache(self):
        keys = random.Random(4).choices(range(5000), weights=[500] + [1] * 4999, k=self.COUNT)
        self.assertGreater(self.sort(keys, "256M", threads=1, width=700), 0.4)

    def test_keys_that_the_start_does_not_foretell(self):
        self.sort(-(i // 3) for i in range(self.COUNT))

    def test_a_frequent_key_that_comes_late(self):
        self.sort(i * 7919 % 1000 if i % 200_000 < 100_000 else 5000 for i in range(self.COUNT))

    def test_too_little_memory_to_go_on_dealing(self):
        self.sort(random.Random(3).choices(range(5000), k=self.COUNT), "32M")


class Extremes(Stored):
    def test_many_columns(self):
        rows = [[(i * 7 + j) % 10 for j in range(2000)] for i in range(20)]
        self.write("wide", "".join("\t".join(map(str, row)) + "\n" for row in rows))
        schema = ", ".join(f"c{j}:int" for j in range(2000))
        script = f"a = LOAD 'wide' AS ({schema}); out = ORDER (DISTINCT a) BY *; STORE out INTO 'out';"
        self.call(TROTTER, "run", self.write("wide.pig", script))
        self.assert_rows(self.stored(), sorted({tuple(row) for row in rows}), ordered=True)

    def run_in(self, memory, script):
        self.call(TROTTER, "run", "--memory", memory, "-e", f"{script} STORE out INTO 'out';")
        return self.stored()

    def test_long_keys_that_are_sorted_already(self):
        self.write("long", "".join(f"{i:08}{'x' * 70_000}\t{i}\n" for i in range(400)))
        script = "a = LOAD 'long' AS (k:chararray, i:int); out = FOREACH (ORDER a BY k) GENERATE i;"
        self.assert_rows(self.run_in("32M", script), [(i,) for i in range(400)], ordered=True)

    def test_many_aggregations_of_one_input(self):
        self.write("numbers", "".join(f"{i}\n" for i in range(400_000)))
        script = "a = LOAD 'numbers' AS (n:int);"
        for i in range(16):
            script += f"g{i} = FOREACH (GROUP a BY n + {i}) GENERATE group AS n, COUNT(a) AS rows;"
            script += f"f{i} = FILTER g{i} BY n + rows == 100;"
        script += f"out = UNION {', '.join(f'f{i}' for i in range(16))};"
        self.assert_rows(self.run_in("24M", script), [(99, 1)] * 16)

    def test_one_long_text_in_many_rows(self):
        line = " ".join(f"{i:0499}" for i in range(500))
        self.write("long", f"1\t{line}\n")
        self.write("many", "".join(f"1\t{i:0499}\n" for i in range(500)))
        loads = "a = LOAD 'long' AS (k:int, s:chararray); b = LOAD 'many' AS (k:int, w:chararray);"
        for repeated in (
            "FOREACH a GENERATE s, FLATTEN(TOKENIZE(s)) AS w",
            "JOIN a BY k, b BY k USING 'replicated'",
            "JOIN b BY k, a BY k USING 'replicated'",
        ):
            script = f"""rmf out; {loads} c = {repeated}; d = FOREACH c GENERATE SIZE(CONCAT(s, w)) AS n;
                out = FOREACH (GROUP d BY n) GENERATE group, COUNT(d);"""
            self.assert_rows(self.run_in("32M", script), [(len(line) + 499, 500)])

    def test_one_bag_in_many_rows(self):
        self.write("numbers", "".join(f"{i}\tword{i}\n" for i in range(3000)))
        script = """a = LOAD 'numbers' AS (i:int, w:chararray); g = GROUP a ALL; h = GROUP a ALL;
            b = FOREACH (FILTER a BY i < 1024) GENERATE i AS n;
            c = FOREACH (CROSS b, g) { low = FILTER a BY w < 'word10'; GENERATE n, low; };
            out = FOREACH c { every = h.a; high = FILTER every BY w > 'word998'; GENERATE n, low, high; };"""
        expected = [(n, "{(0,word0),(1,word1)}", "{(999,word999)}") for n in range(1024)]
        self.assert_rows(self.run_in("32M", script), expected)

    def test_a_key_in_the_body_of_unlike_inputs(self):
        self.write("a", "2020-01-01T00:00:00Z\ta\tb\tc\n")
        self.write("b", "2021-01-01T00:00:00Z\t-2\n")
        script = """a = LOAD 'a' AS (k:datetime, s, t, u); b = LOAD 'b' AS (k:datetime, x:long);
            out = FOREACH (COGROUP a BY k, b BY k) GENERATE GetYear(group), a.(s, t, u), b.x;"""
        self.assert_rows(self.run_in("32M", script), [(2020, "{(a,b,c)}", "{}"), (2021, "{}", "{(-2)}")])

    def test_packed_files_are_not_read_as_text(self):
        for kind, pack in (("xz", lzma.compress), ("gzip", gzip.compress), ("bzip2", bz2.compress)):
            self.write("packed", pack(b"1\n2\n"))
            done = self.call(TROTTER, "run", "-e", "a = LOAD 'packed'; DUMP a;", status=2)
            self.assertIn(f"holds {kind} data, not text", done.stderr)

    def test_many_statements_that_hold_rows(self):
        self.write("few", "1\n2\n2\n")
        steps = ["DISTINCT a", "ORDER a BY x", "FOREACH (GROUP a BY x) GENERATE group + 1 AS x", "LIMIT a 5"]
        script = "a = LOAD 'few' AS (x:int);\n" + "".join(f"a = {step};\n" for step in steps) * 250
        self.call(TROTTER, "run", "--memory", "64M", self.write("long.pig", script + "STORE a INTO 'out';"))
        self.assert_rows(self.stored(), [(251,), (252,)])


if __name__ == "__main__":
    unittest.main()
