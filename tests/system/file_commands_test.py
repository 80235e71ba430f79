"""The file commands. The home folder and the working folder both lie in the test's scratch folder."""

import gzip
import os

from support import TrotterTest


class FileCommandsTest(TrotterTest):
    def setUp(self):
        super().setUp()
        for name in "users/me/notes", "work/here/a.txt", "work/here/tree/deep/b.txt", "other/c.txt":
            self.write(name, name + "\n")
        self.here = self.folder / "work" / "here"

    def commands(self, text, *args, **options):
        home = {"HOME": str(self.folder / "users" / "me")}
        return self.trotter(*args, "-e", "cd work/here\n" + text, env=home, **options)

    def tree(self):
        return sorted(os.path.relpath(os.path.join(folder, name), self.folder)
                      for folder, folders, files in os.walk(self.folder) for name in folders + files)

    def test_dear_folders_are_refused_and_nothing_else_goes(self):
        before = self.tree()
        for command in "rm", "rmf", "fs -rm -r -f", "fs -rmr":
            for path in ".", "./", "..", "tree/..", "../../users/me/", "../../users", self.folder:
                done = self.commands(f"{command} a.txt {path}", "-p", "empty=", status=2)
                self.assertIn("refusing to remove", done.stderr)
        self.commands("fs -rm -r ../../*", status=2)
        self.commands("rmf /mapped", "--map-path", "/mapped=work", status=2)
        self.commands("mv ../../users elsewhere", status=2)
        self.commands("rmf $empty", "-p", "empty=", status=6)
        self.commands("rmf ''", status=6)
        self.assertEqual(self.tree(), before)

    def test_removing_follows_no_link(self):
        for name in "tree/link", "first", "second":
            (self.here / name).symlink_to(self.folder / "other")
        self.commands("rm tree first second/")
        self.assertEqual(os.listdir(self.here), ["a.txt"])
        self.assertEqual(os.listdir(self.folder / "other"), ["c.txt"])

    def test_only_fs_removes_by_glob(self):
        self.commands("rmf *.txt")
        self.assertIn("fs -rm", self.commands("rm *.txt", status=2).stderr)
        self.assertIn("Add -r", self.commands("fs -rm tree", status=2).stderr)
        self.assertEqual(self.commands("fs -rm -f *.txt *.absent").stdout, "Deleted a.txt\n")

    def test_copying_and_moving_trees(self):
        (self.here / "tree" / "link").symlink_to("deep/b.txt")
        done = self.commands("cp tree new/copy\nmv a.txt new\nmv new/copy 'new/with blank'\nfs -ls -R new")
        self.assertEqual(done.stdout.splitlines(), [
            "new/a.txt\t16", "new/with blank\t<dir>", "new/with blank/deep\t<dir>",
            "new/with blank/deep/b.txt\t26", "new/with blank/link\t26",
        ])
        self.assertTrue((self.here / "new" / "with blank" / "link").is_symlink())

    def test_a_copy_that_cannot_be_made_changes_nothing(self):
        os.mkfifo(self.here / "tree" / "pipe")
        before = self.tree()
        for command, message in [
            ("cp tree tree/deep", "into itself"),
            ("mv tree tree/deep", "into itself"),
            ("cp tree copy", "tree/pipe"),
            ("cp a.txt tree/pipe", "not a plain file"),
            ("fs -cp ../../other/c.txt a.txt", "already exists"),
            ("fs -cp a.txt tree/deep/b.txt new.txt", "must be a folder"),
        ]:
            self.assertIn(message, self.commands(command, status=2).stderr)
        self.assertEqual(self.commands("cp a.txt a.txt\ncat a.txt").stdout, "work/here/a.txt\n")
        self.assertEqual(self.tree(), before)

    def test_mapped_paths_stay_fixed_after_cd(self):
        done = self.commands("cat hdfs://host/data/c.txt", "--map-path", "hdfs://host/data=other")
        self.assertEqual(done.stdout, "other/c.txt\n")
        self.assertIn("--map-path", self.commands("ls hdfs://host/data", status=2).stderr)

    def test_cd_and_pwd(self):
        done = self.commands("pwd\ncd\npwd")
        self.assertEqual(done.stdout.splitlines(), [str(self.here), str(self.folder / "users" / "me")])

    def test_the_other_hadoop_commands(self):
        self.commands("""fs -mkdir -p out/empty
            fs -touchz out/_SUCCESS
            fs -put a.txt tree/deep/* out
            fs -getmerge out merged
            fs -chmod -R 700 out
            fs -rmdir out/empty
            fs -test -z out/_SUCCESS""")
        self.assertEqual((self.here / "merged").read_text(), "work/here/a.txt\nwork/here/tree/deep/b.txt\n")
        self.assertEqual({path.stat().st_mode & 0o777 for path in (self.here / "out").iterdir()}, {0o700})
        self.assertIn("not a folder", self.commands("fs -test -d a.txt", status=2).stderr)
        self.assertIn('"-setfacl"', self.commands("fs -setfacl a.txt", status=6).stderr)

    def test_setrep_checks_its_words(self):
        self.assertEqual(self.commands("fs -setrep -w 3 a.txt").stdout, "")
        self.assertIn("does not exist", self.commands("fs -setrep 3 absent", status=2).stderr)
        self.assertIn("number of copies", self.commands("fs -setrep a.txt tree", status=6).stderr)

    def test_sizes_and_counts(self):
        self.write("work/here/tree/five", "12345")
        self.assertEqual(self.commands("fs -du tree").stdout, "26  tree/deep\n5  tree/five\n")
        self.assertEqual(self.commands("fs -du -s tree\nfs -dus a.txt").stdout, "31  tree\n16  a.txt\n")
        self.assertEqual(self.commands("fs -count tree").stdout.split(), ["2", "2", "31", "tree"])
        self.assertEqual(self.commands("fs -ls -d tree").stdout, "tree\t<dir>\n")

    def test_text_and_tail(self):
        self.write("work/here/long", "a" * 2000 + "b" * 1000)
        self.write("work/here/packed.gz", gzip.compress(b"inside\n"))
        self.write("work/here/cut.gz", gzip.compress(b"inside\n")[:-6])
        self.assertEqual(self.commands("fs -text packed.gz a.txt").stdout, "inside\nwork/here/a.txt\n")
        self.assertIn("cut.gz", self.commands("fs -text cut.gz", status=2).stderr)
        self.assertEqual(self.commands("fs -tail long").stdout, "a" * 24 + "b" * 1000)
        self.assertEqual(self.commands("fs -tail a.txt").stdout, "work/here/a.txt\n")

    def test_names_are_listed_without_their_control_characters(self):
        self.write("work/here/odd/a\x1b[2Jb", "")
        self.assertEqual(self.commands("ls odd").stdout, "odd/a\\x1b[2Jb\t0\n")
