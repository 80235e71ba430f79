package trotter.bridge;

import java.util.Collections;
import java.util.Iterator;
import org.apache.pig.data.DefaultDataBag;
import org.apache.pig.data.Tuple;

/** A bag whose tuples stay in Trotter, and come in pieces. Those that are added follow them. */
final class LargeBag extends DefaultDataBag {
    private static final long serialVersionUID = 1L;

    private final transient Connection connection;
    private final long request;
    private final int number;
    private long remote; /* How many tuples Trotter has. */

    LargeBag(Connection connection, long request, int number, long size) {
        this.connection = connection;
        this.request = request;
        this.number = number;
        remote = size;
    }

    @Override
    public long size() {
        return remote + super.size();
    }

    @Override
    public void clear() {
        remote = 0;
        super.clear();
    }

    @Override
    public Iterator<Tuple> iterator() {
        final Iterator<Tuple> added = super.iterator();
        return new Iterator<Tuple>() {
            private final int[] place = {-1};
            private long left = remote;
            private Iterator<Tuple> piece = Collections.emptyIterator();

            @Override
            public boolean hasNext() {
                return left > 0 || added.hasNext();
            }

            @Override
            public Tuple next() {
                if (left == 0)
                    return added.next();
                if (!piece.hasNext())
                    piece = connection.fetch(request, number, place).iterator();
                left--;
                return piece.next();
            }
        };
    }
}
