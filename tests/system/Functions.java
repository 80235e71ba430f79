package t;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.pig.AccumulatorEvalFunc;
import org.apache.pig.Algebraic;
import org.apache.pig.EvalFunc;
import org.apache.pig.PigWarning;
import org.apache.pig.ResourceSchema;
import org.apache.pig.data.BagFactory;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.util.Pair;
import org.apache.pig.impl.util.UDFContext;
import org.apache.pig.impl.util.Utils;
import org.apache.pig.tools.pigstats.PigStatusReporter;

/** The functions of java_test.py. */
class Functions {
    static long sum(Tuple input) throws IOException {
        long total = 0;
        for (Tuple row : (DataBag) input.get(0))
            total += (Long) row.get(0);
        return total;
    }
}

class Fail extends EvalFunc<Long> {
    private final List<long[]> hoard = new ArrayList<>();
    private final String how;

    public Fail(String how) {
        this.how = how;
    }

    public Long exec(Tuple input) throws IOException {
        if (how.equals("throw") && input.get(0).equals(2L))
            throw new IOException("no twos");
        if (how.equals("halt"))
            Runtime.getRuntime().halt(0);
        while (how.equals("hoard"))
            hoard.add(new long[1000]);
        return how.equals("recur") ? exec(input) + 1 : 0;
    }

    public void finish() {
        throw new IllegalStateException("too late");
    }
}

/** The test leaves this one out of the jar. */
class Absent {}

class Needy extends EvalFunc<String> {
    private final Object helper = new Absent();

    public String exec(Tuple input) {
        return helper.toString();
    }
}

class Pieces extends AccumulatorEvalFunc<Tuple> {
    private long total, pieces;

    public void accumulate(Tuple input) throws IOException {
        total += Functions.sum(input);
        pieces++;
    }

    public Tuple getValue() {
        return TupleFactory.getInstance().newTuple(Arrays.asList(total, pieces));
    }

    public void cleanup() {
        total = pieces = 0;
    }
}

/** Reads its bag with two iterators at once. */
class Twice extends EvalFunc<Long> {
    public Long exec(Tuple input) throws IOException {
        Iterator<Tuple> other = ((DataBag) input.get(0)).iterator();
        long total = 0;
        for (Tuple row : (DataBag) input.get(0))
            total += (Long) row.get(0) + (Long) other.next().get(0);
        return total;
    }
}

class Partial extends EvalFunc<Tuple> {
    public Tuple exec(Tuple input) throws IOException {
        return TupleFactory.getInstance().newTuple((Object) Functions.sum(input));
    }
}

class Total extends EvalFunc<Long> implements Algebraic {
    public Long exec(Tuple input) throws IOException {
        return Functions.sum(input);
    }

    public String getInitial() {
        return Partial.class.getName();
    }

    public String getIntermed() {
        return Partial.class.getName();
    }

    public String getFinal() {
        return Total.class.getName();
    }
}

class Noisy extends EvalFunc<Long> {
    public Long exec(Tuple input) throws IOException {
        long n = (Long) input.get(0);
        if (n % 2 == 1)
            warn("odd " + n, PigWarning.UDF_WARNING_2);
        PigStatusReporter.getInstance().incrCounter("sums", "n", n);
        return n;
    }
}

/** The task's number, and the row's within it. */
class Place extends EvalFunc<String> {
    private int rows;

    public String exec(Tuple input) {
        return UDFContext.getUDFContext().getJobConf().get("mapreduce.task.partition") + "." + ++rows;
    }
}

/** Reads "./table", which is a link to the file that it is given, if any. It leaves a note. */
class Table extends EvalFunc<String> {
    private final String path;

    public Table(String path) {
        this.path = path;
    }

    public List<String> getCacheFiles() {
        return path.isEmpty() ? null : Arrays.asList(path + "#table");
    }

    public String exec(Tuple input) throws IOException {
        if (path.equals("near.txt"))
            Files.write(Paths.get("note"), Files.readAllBytes(Paths.get("in.tsv")));
        return Files.readAllLines(Paths.get("./table")).get(0);
    }
}

/** Builds bags of numbers below its argument, with each twice, and returns the plain one. */
class Many extends EvalFunc<DataBag> {
    public DataBag exec(Tuple input) throws IOException {
        long count = (Long) input.get(0);
        BagFactory bags = BagFactory.getInstance();
        DataBag plain = bags.newDefaultBag(), sorted = bags.newSortedBag(null), distinct = bags.newDistinctBag();
        Iterator<Tuple> early = plain.iterator();
        for (long i = 0; i < 2 * count; i++) {
            Tuple row = TupleFactory.getInstance().newTuple(Arrays.asList(i * 7 % count, new String(new char[400])));
            plain.add(row);
            sorted.add(row);
            distinct.add(row);
            if (i % 2 == 1 && !early.next().get(0).equals(i / 2 * 7 % count))
                throw new IOException("a walk lost its place");
        }
        long place = 0;
        for (Tuple row : sorted) {
            if (!row.get(0).equals(place++ / 2))
                throw new IOException("out of order at " + place);
        }
        if (place != 2 * count || distinct.size() != count)
            throw new IOException(place + " sorted and " + distinct.size() + " distinct");
        return plain;
    }
}

class Describes extends EvalFunc<String> {
    public String exec(Tuple input) {
        return getInputSchema().toString();
    }
}

class Parses extends EvalFunc<String> {
    public String exec(Tuple input) throws IOException {
        Tuple value = (Tuple) Utils.parseConstant("(-1, 2L, 1.5f, 1e2, 'a\\'b', null, {(true), ()}, ['k'#3BD])");
        StringBuilder out = new StringBuilder(value.toString());
        for (Object field : value)
            out.append(' ').append(DataType.findTypeName(field));
        return out + " " + new ResourceSchema(Utils.parseSchema("n:int, b:{(x)}"));
    }
}

/** The test compiles it against a version of the API that has more. */
class Ahead extends EvalFunc<Long> {
    public Long exec(Tuple input) throws IOException {
        switch (((Long) input.get(0)).intValue()) {
        case 7: case 8: case 9:
            return Later.help();
        default:
            return 0L;
        }
    }

    public static void main(String[] arguments) {
        Pair.unused();
    }
}

class Later {
    static long help() {
        return Pair.invented("", new int[0]) + new org.apache.pig.Novelty().hashCode();
    }
}

class Folder extends EvalFunc<String> {
    public String exec(Tuple input) {
        return new File("").getAbsolutePath();
    }
}
