package trotter.bridge;

import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;

/** A class apart, so that Joda-Time is loaded only for a datetime. A zone travels as a TrZone. */
final class Dates {
    private static final int OFFSET_BITS = 18;

    private Dates() {}

    static Object read(long millis, int zone) {
        int seconds = zone << -OFFSET_BITS >> -OFFSET_BITS;
        return new DateTime(millis, DateTimeZone.forOffsetMillis(1000 * seconds));
    }

    static boolean write(Object value, Output output) {
        if (!(value instanceof DateTime))
            return false;
        DateTime time = (DateTime) value;
        output.signed(Code.DATETIME, time.getMillis());
        output.head(Code.LONG, time.getZone().getOffset(time) / 1000 & (1 << OFFSET_BITS) - 1);
        return true;
    }
}
