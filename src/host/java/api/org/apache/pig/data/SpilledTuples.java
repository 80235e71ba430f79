package org.apache.pig.data;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;

/** The runs of tuples that a bag has moved to a nameless file, which goes when the bag is collected. */
final class SpilledTuples {
    private final FileOutputStream out;
    private final FileInputStream in;
    private final List<Run> runs = new ArrayList<>();
    long count;

    SpilledTuples() throws IOException {
        File file = Files.createTempFile("trotter-bag-", "").toFile();
        try {
            out = new FileOutputStream(file);
            in = new FileInputStream(file);
        } finally {
            Files.delete(file.toPath());
        }
    }

    void add(Collection<Tuple> tuples) throws IOException {
        long start = out.getChannel().position();
        DataOutputStream data = new DataOutputStream(new BufferedOutputStream(out, 1 << 16));
        for (Tuple tuple : tuples)
            DataReaderWriter.writeDatum(data, tuple);
        data.flush();
        runs.add(new Run(start, tuples.size()));
        count += tuples.size();
    }

    void close() throws IOException {
        out.close();
        in.close();
    }

    /** Reads all runs, one after another, also those that are added meanwhile. */
    Reader reader() {
        return new Reader(0);
    }

    /** Merges sorted runs, of which `last` is one more. Equal tuples keep their order. */
    Iterator<Tuple> merge(Iterator<Tuple> last, Comparator<Tuple> order) {
        PriorityQueue<Head> heads = new PriorityQueue<>((a, b) -> {
            int result = order.compare(a.tuple, b.tuple);
            return result != 0 ? result : a.rank - b.rank;
        });
        for (int i = 0; i <= runs.size(); i++)
            new Head(i, i < runs.size() ? runs.get(i).iterator() : last).advance(heads);
        return new Iterator<Tuple>() {
            @Override
            public boolean hasNext() {
                return !heads.isEmpty();
            }

            @Override
            public Tuple next() {
                Head head = heads.remove();
                Tuple tuple = head.tuple;
                head.advance(heads);
                return tuple;
            }
        };
    }

    private static final class Head {
        final int rank;
        final Iterator<Tuple> rest;
        Tuple tuple;

        Head(int rank, Iterator<Tuple> rest) {
            this.rank = rank;
            this.rest = rest;
        }

        void advance(PriorityQueue<Head> heads) {
            if (rest.hasNext()) {
                tuple = rest.next();
                heads.add(this);
            }
        }
    }

    private final class Run {
        private final long start;
        private final int size;

        Run(long start, int size) {
            this.start = start;
            this.size = size;
        }

        Iterator<Tuple> iterator() {
            Reader reader = new Reader(start);
            return new Iterator<Tuple>() {
                @Override
                public boolean hasNext() {
                    return reader.passed < size;
                }

                @Override
                public Tuple next() {
                    return reader.next();
                }
            };
        }
    }

    /** Each has its own place in the file. */
    final class Reader extends InputStream {
        private final DataInputStream data = new DataInputStream(new BufferedInputStream(this));
        private long offset;
        long passed; /* Tuples. */

        private Reader(long offset) {
            this.offset = offset;
        }

        Tuple next() {
            try {
                passed++;
                return (Tuple) DataReaderWriter.readDatum(data);
            } catch (IOException e) {
                throw new UncheckedIOException("cannot read a spilled bag", e);
            }
        }

        @Override
        public int read(byte[] bytes, int from, int length) throws IOException {
            int got = in.getChannel().read(ByteBuffer.wrap(bytes, from, length), offset);
            offset += Math.max(got, 0);
            return got;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
        }
    }
}
