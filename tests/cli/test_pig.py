"""Trotter under the name `pig`."""

import shlex

from workspace import Workspace

LOAD = "a = LOAD 'in' AS (k:chararray, n:int);\n"


class Pig(Workspace):
    def setUp(self):
        super().setUp()
        self.write("in", "x\t1\n")
        self.write("job.pig", LOAD + "DUMP a;")

    def test_a_script_comes_from_a_file_from_e_or_from_standard_input(self):
        script = LOAD + "DUMP a;"
        for words in ["job.pig"], ["-f", "job.pig"], ["--file", "job.pig"], ["-execute", script], ["-"], []:
            self.assertEqual(self.call("pig", *words, stdin=script).stdout, "(x,1)\n")
        self.assertEqual(self.trotter("-x", "local", "job.pig").stdout, "(x,1)\n")
        self.assertEqual(self.call("pig", "-e", "fs", "-cat", "in").stdout, "x\t1\n")

    def test_every_flag_about_logging_and_the_cluster_is_accepted(self):
        flags = "-4 log4j -b -brief -d WARN -l log -v -w -F -M -N -no_fetch -useHCatalog -libjars a.jar"
        rules = (
            "ConstantCalculator SplitFilter PushUpFilter MergeFilter PushDownForeachFlatten LimitOptimizer"
        )
        rules += " ColumnMapKeyPrune AddForEach MergeForEach GroupByConstParallelSetter"
        rules += " PartitionFilterOptimizer PredicatePushdownOptimizer"
        words = flags.split() + [word for rule in rules.split() for word in ("-t", rule)]
        for mode in "local", "mapreduce", "tez":
            self.assertEqual(self.call("pig", *words, "-x", mode, "job.pig").stdout, "(x,1)\n")
        self.assertRegex(self.call("pig", "-version").stdout, r"Apache Pig version \d")
        self.assertIn("-param_file", self.call("pig", "-h", "properties").stdout)
        self.assertEqual(self.call("pig", "-printCmdDebug", "job.pig").stdout, "trotter pig job.pig\n")

    def test_the_printed_command_has_the_same_words_in_a_shell(self):
        words = ["-p", "a=b c", "-l", "", "-e", LOAD + "DUMP $a;"]
        printed = self.call("pig", "-printCmdDebug", *words).stdout
        self.assertEqual(shlex.split(printed), ["trotter", "pig", *words])

    def test_check_and_dryrun_run_nothing(self):
        self.write("job.pig", LOAD + "STORE a INTO '$to';\n")
        self.assertIn("job.pig syntax OK", self.call("pig", "-check", "-p", "to=out", "job.pig").stderr)
        self.call("pig", "-dryrun", "-p", "to=out", "job.pig")
        self.assertEqual((self.folder / "job.pig.substituted").read_text(), LOAD + "STORE a INTO 'out';\n")
        self.assertNotIn("out", self.names())

    def test_properties_from_weakest_to_strongest(self):
        self.write(
            "../pig.properties", "! Pig's own\na=file\nb file\nc:file\nd=file\ne = caf\\u00e9, \\\r\n  more\n"
        )
        self.env["PIG_OPTS"] = "-Xmx1g -Db=opts -Dc=opts -Dd=opts"
        self.write("extra", "d=extra\n")
        done = self.call(
            "pig", "-Dc=flag", "-D", "d=flag", "-P", "extra", "-e", "set a; set b; set c; set d; set e"
        )
        self.assertEqual(done.stdout, "a=file\nb=opts\nc=flag\nd=extra\ne=café, more\n")

    def test_properties_join_only_whole_surrogate_pairs(self):
        self.write("extra", "pair=\\ud83d\\udca9\nlone=\\ud83d\\u0041\n")
        done = self.call("pig", "-P", "extra", "-e", "set pair; set lone")
        self.assertEqual(done.stdout, "pair=💩\nlone=?A\n")

    def test_the_bootup_file_runs_first(self):
        self.write("../.pigbootup", "DEFINE shout UPPER();\n%default least 0\n")
        self.write("job.pig", LOAD + "b = FOREACH (FILTER a BY n > $least) GENERATE shout(k);\nDUMP b;")
        self.assertEqual(self.call("pig", "job.pig").stdout, "(X)\n")
        self.call("pig", "-c", "job.pig")

    def test_exit_codes(self):
        failing = "ASSERT a BY n > 5; DUMP a;"
        for status, text in (
            (2, failing),
            (3, "STORE a INTO 'out'; exec;" + failing),
            (5, "fs -cat absent"),
            (6, "b = FILTER a;"),
        ):
            self.call("pig", "-e", LOAD + text, status=status)
        self.call("pig", "-c", "-e", LOAD, status=4)
        self.call("pig", "-nonsense", status=7)
        self.assertIn("embedded", self.call("pig", "control.py", status=4).stderr)
