"""Snappy, LZ4 and deflate against other implementations, and files that are not text."""

import bz2
import gzip
import io
import struct
import subprocess
import tarfile
import zlib

from input_test import InputTest, log, lz4


def literal_snappy(data):
    """A Snappy block of one literal."""
    length, varint = len(data), b""
    while length >= 128:
        varint, length = varint + bytes([length & 127 | 128]), length >> 7
    return varint + bytes([length]) + b"\xfc" + struct.pack("<I", len(data) - 1) + data


def literal_lz4(data):
    """An LZ4 block of one literal, of 15 bytes or more."""
    return b"\xf0" + b"\xff" * ((len(data) - 15) // 255) + bytes([(len(data) - 15) % 255]) + data


def hadoop(pack, *pieces):
    blocks = [pack(piece) for piece in pieces]
    return struct.pack(">I", sum(map(len, pieces))) + b"".join(struct.pack(">I", len(b)) + b for b in blocks)


def tar(data, form):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", format=form) as archive:
        member = tarfile.TarInfo("a.tsv")
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return out.getvalue()


BLOCKS = {"snappy": literal_snappy, "lz4": literal_lz4}
SNAPPY_START = b"\xff\6\0\0sNaPpY"
# The CRC-32C of these digits is the standard's check value, 0xE3069283. It is stored rotated and offset.
SNAPPY_DIGITS = b"\1\x0d\0\0" + struct.pack("<I", (0x2507C60D + 0xA282EAD8) % 2**32) + b"123456789"


class FramingTest(InputTest):
    def test_hadoop_blocks_of_one_piece_or_many(self):
        data = log(30000)
        for extension, pack in BLOCKS.items():
            self.write(f"in.{extension}", hadoop(pack, data[:99]) + hadoop(pack)
                       + hadoop(pack, data[99:300000], data[300000:300020], data[300020:]))
            self.assertEqual(self.copy(f"in.{extension}"), data)

    def test_no_length_in_a_hadoop_file_is_trusted(self):
        data = log(20)
        for extension, pack in BLOCKS.items():
            whole = hadoop(pack, data[:100], data[100:])
            between = len(hadoop(pack, data[:100]))
            damaged = [whole[:length] for length in (2, 4, 6, 8, 50, between, len(whole) - 1)]
            damaged += [struct.pack(">I", count) + whole[4:] for count in (1, len(data) - 1, 2**32 - 1)]
            damaged += [whole[:4] + struct.pack(">I", count) + whole[8:] for count in (0, 7, 2**32 - 1)]
            damaged += [whole + b"more", data, b"\x7f\xff\xff\xff\0\0\0\5\xff\xff\xff\xff\7"]
            for number, content in enumerate(damaged):
                with self.subTest(extension=extension, number=number):
                    self.write(f"in.{extension}", content)
                    self.assertRegex(self.refusal(f"in.{extension}"),
                                     f'"in.{extension}" is (cut off|corrupt)')

    def test_snappy_chunks_are_checked_or_skipped(self):
        self.write("in.snappy", SNAPPY_START + b"\xfe\2\0\0\0\0" + SNAPPY_DIGITS + SNAPPY_START)
        self.assertEqual(self.copy("in.snappy"), b"123456789\n")
        for chunk, cause in ((SNAPPY_DIGITS[:-1] + b"0", "checksum is wrong"),
                             (SNAPPY_DIGITS[:-1], "cut off"),
                             (b"\2\0\0\0", "unknown kind"), (b"\0\1\0\0\0", "no checksum")):
            self.write("in.snappy", SNAPPY_START + chunk)
            self.assertIn(cause, self.refusal("in.snappy"))

    def test_lz4_frames_of_every_shape(self):
        data = log(30000)
        skipped = b"\x5a\x2a\x4d\x18\0\0\0\0"
        for flags in (["-B4", "-BD"], ["-B7", "-BX", "--no-frame-crc"]):
            self.write("in.lz4", skipped + lz4(data, *flags) + skipped)
            self.assertEqual(self.copy("in.lz4"), data)
        self.write("in.lz4", lz4(data, "-l"))
        self.assertIn("legacy framing", self.refusal("in.lz4"))


class WritingTest(InputTest):
    def store(self, folder, *properties):
        """Returns the name and bytes of the one part, which must load back."""
        self.run_script("".join(f"SET {text};" for text in properties)
                        + f"r = LOAD 'in'; STORE r INTO '{folder}';", "--overwrite")
        self.assertEqual(self.copy(folder), (self.folder / "in").read_bytes())
        (part,) = (self.folder / folder).glob("part-*")
        return part.suffix, part.read_bytes()

    def test_a_folders_name_gives_the_standard_framing(self):
        for data in (log(60000), b""):
            self.write("in", data)
            unpacked = subprocess.run(["lz4", "-dc"], input=self.store("o.lz4")[1], capture_output=True)
            self.assertEqual((unpacked.returncode, unpacked.stdout), (0, data))
            self.assertTrue(self.store("o.snappy")[1].startswith(SNAPPY_START))

    def test_a_deflate_part_is_one_stream(self):
        for data in (log(90000), b""):
            self.write("in", data)
            inflater = zlib.decompressobj()
            self.assertEqual(inflater.decompress(self.store("o.deflate")[1]), data)
            self.assertEqual((inflater.eof, inflater.unused_data), (True, b""))

    def test_a_class_gives_hadoops_framing(self):
        for data, start in ((log(60000), b"\0\1\0\0"), (b"", b"\0\0\0\0")):
            self.write("in", data)
            for folder, codec, extension in (("o", "Lz4Codec", ".lz4"),
                                             ("o.snappy", "SnappyCodec", ".snappy")):
                suffix, packed = self.store(folder, "output.compression.enabled true",
                                            f"output.compression.codec org.apache.hadoop.io.compress.{codec}")
                self.assertEqual((suffix, packed[:4]), (extension, start))

    def test_hadoops_properties_under_either_name(self):
        self.write("in", "a\n")
        new, old = "mapreduce.output.fileoutputformat.compress", "mapred.output.compress"
        for extension, *properties in (
                (".deflate", f"{new} true"),
                (".deflate", f"{old} true", f"{old}ion.codec org.apache.hadoop.io.compress.DeflateCodec"),
                (".bz2", f"{old} true", f"{new}.codec GzipCodec", f"{old}ion.codec BZip2Codec"),
                ("", f"{new} true", f"{old} false"),
                ("", f"{new}.codec GzipCodec"),
                (".gz", f"{new} true", "output.compression.enabled true", "output.compression.codec gzip")):
            self.assertEqual(self.store("o", *properties)[0], extension, properties)


class ForeignTest(InputTest):
    def test_other_formats_are_refused_by_name(self):
        data = log(2000)
        files = [("tar", tar(data, form)) for form in (tarfile.GNU_FORMAT, tarfile.PAX_FORMAT)]
        files += [("deflate", zlib.compress(text, level))
                  for text in (data, b"a\n") for level in (0, 2, 6, 9)]
        files += [("bzip2", bz2.compress(b"")), ("LZ4", lz4(data)), ("Snappy", SNAPPY_START + SNAPPY_DIGITS),
                  ("Snappy", hadoop(literal_snappy, data)), ("LZ4", hadoop(literal_lz4, data[:99])),
                  ("LZO", b"\x89LZO\0\r\n\x1a\n\x10\x40"), ("Avro", b"Obj\1\4\x14avro.codec\x08null"),
                  ("ORC", b"ORC\n\x06\x12\x04\x08\x03P\0"), ("ORC", b"ORC\x11\0\0\n\x06\x12\x04\x08\x03"),
                  ("SequenceFile", b"SEQ\6\1K\1V\0\0\0\0\0\0"), ("Parquet", b"PAR1\x15\4\x15")]
        for number, (kind, content) in enumerate(files):
            with self.subTest(kind=kind, number=number):
                self.write("in", content)
                self.write("in.gz", gzip.compress(content))
                self.assertRegex(self.refusal("in"), f'"in" is [^\n]*{kind}')
                self.assertRegex(self.refusal("in.gz"), f'"in.gz" is [^\n]*{kind}[^\n]* inside gzip')

    def test_text_may_start_like_them(self):
        starts = [b"SEQ\1x", b"Obj\1avro.schema", b"ORC", b"ORC\0a", b"BZh91AY&SY and so on", b"PAR1", b"x^",
                  b"x\1y", b"hC", b"x^\xe9t\xe9", b"LZ4Block", b"\0a\0b\0c\0d\0", b"." * 257 + b"ustar  "]
        texts = [start + b"\n" + rest for start in starts for rest in (b"", log(400))]
        for number, text in enumerate(texts):
            self.write(f"in/{number:02}", text)
        self.assertEqual(self.copy("in"), b"".join(texts))
