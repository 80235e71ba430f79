"""What JsonLoader learns from a file's first objects holds for every thread and kind of input."""
import gzip

from support import TrotterTest

PAD = b"x" * 2000


def load(schema, path="in"):
    return f"r = LOAD '{path}' USING JsonLoader('{schema}');"


class JsonKeysTest(TrotterTest):
    def each_way(self, data, schema, rest, *options, status=0):
        """Runs the script on a plain file, a compressed one and a pipe, with one thread and three."""
        self.write("in", data)
        self.write("in.gz", gzip.compress(data, 1))
        for path in ("in", "in.gz", "-"):
            for threads in (1, 3):
                yield self.run_script(load(schema, path) + rest, "--threads", threads, *options,
                                      input=data.decode() if path == "-" else "", status=status)

    def test_the_thousandth_object_counts_though_it_lies_in_a_later_slice(self):
        token = b'{"id":1,"token":"%s"}\n' % PAD
        data = token * 999 + b'{"id":2,"email":"e"}\n' + token * 500
        count = "o = FOREACH (GROUP r BY email) GENERATE group, COUNT(r); DUMP o;"
        for done in self.each_way(data, "id:int, email", count, "--strict"):
            self.assertEqual((sorted(done.stdout.split()), done.stderr), (["(,1499)", "(e,1)"], ""))

    def test_a_tie_is_named_once_and_does_not_fail_strict(self):
        data = b'{"a":1,"b":"%s"}\n' % PAD * 1000 + b'{"b":"","a":2}\n' * 5000
        total = "o = FOREACH (GROUP r ALL) GENERATE SUM(r.n); DUMP o;"
        for done in self.each_way(data, "n:int, b", total, "--strict"):
            self.assertEqual(done.stdout, "(11000)\n")
            self.assertIn('key "a" was tied to the field "n" by position (1 time)', done.stderr)

    def test_a_later_object_that_names_a_tied_field_is_an_error(self):
        for key in (b"refund", b"REFUND"):
            self.write("in", b'{"p":{"pin":1}}\n' * 1000 + b'{"p":{"%s":5}}\n' % key)
            done = self.run_script(load("p:(refund:int)") + "DUMP r;", status=2)
            self.assertIn('tied the field "p.refund" to the key "pin"', done.stderr)

    def test_only_a_field_that_nothing_in_the_file_fills_is_counted(self):
        data = b'{"id":1,"pad":"%s"}\n' % PAD * 1500 + b'{"id":2,"Late":3}\n'
        for done in self.each_way(data, "id:int, late:int, never", "o = FILTER r BY id > 1; DUMP o;"):
            self.assertEqual(done.stdout, "(2,3,)\n")
            self.assertIn('field "never"; the keys left over include "pad" (1 time)', done.stderr)
            self.assertEqual(done.stderr.count("warning"), 1)

    def test_two_keys_that_are_both_like_a_field_are_counted(self):
        self.write("in", '{"ID":1}\n{"_id":2,"ID":3}\n')
        done = self.run_script(load("id:int") + "DUMP r;")
        self.assertEqual(done.stdout, "(1)\n(3)\n")
        self.assertIn('like the field "id", and the last took it (1 time)', done.stderr)

    def test_each_file_has_its_own_ties(self):
        self.write("in/a", '{"p":{"u":1,"v":2}}\n{"p":{"v":4,"u":3}}\n')
        self.write("in/b", "")
        self.write("in/c", '{"p":{"v":5,"u":6}}\n')
        done = self.run_script(load("p:(x:int, y:int)") + "DUMP r;")
        self.assertEqual(done.stdout, "((1,2))\n((3,4))\n((5,6))\n")

    def test_a_line_may_hold_more_objects_than_a_batch(self):
        self.write("in", "".join(f'{{"n":{n},"s":"\\t{n}"}}' for n in range(5000)) + '\n{"n":5000}\n')
        script = load("n:int, s:chararray") + "o = FOREACH r GENERATE n, TRIM(s); DUMP o;"
        self.assertEqual(self.run_script(script).stdout,
                         "".join(f"({n},{n})\n" for n in range(5000)) + "(5000,)\n")
        done = self.run_script(load("n:int") + "o = LIMIT r 2; DUMP o;")
        self.assertEqual(done.stdout, "(0)\n(1)\n")

    def test_the_output_of_a_command_is_surveyed_too(self):
        self.write("in", '{"id":1,"token":"t"}\n{"id":2,"email":"e"}\n')
        done = self.run_script("DEFINE c `cat` OUTPUT(stdout USING JsonLoader('id:int, email'));"
                               "a = LOAD 'in'; o = STREAM a THROUGH c; DUMP o;")
        self.assertEqual(done.stdout, "(1,)\n(2,e)\n")
