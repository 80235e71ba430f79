import java.io.IOException;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.Tuple;

public class Next extends EvalFunc<Long> {
    @Override
    public Long exec(Tuple input) throws IOException {
        return (Long) input.get(0) + 1;
    }
}
