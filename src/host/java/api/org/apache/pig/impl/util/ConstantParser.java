package org.apache.pig.impl.util;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DefaultDataBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.parser.ParserException;

/** Reads a constant as a script would spell it. */
final class ConstantParser extends TextParser {
    private static final Pattern WORD = Pattern.compile(
            "null|true|false|(-?(?:\\d+\\.?\\d*|\\.\\d+)(?:e[-+]?\\d+)?)(bi|bd|l|f|)", Pattern.CASE_INSENSITIVE);

    private ConstantParser(String text) {
        super(text, "constant");
    }

    static Object parse(String text) throws ParserException {
        ConstantParser parser = new ConstantParser(text);
        Object value = parser.value();
        if (parser.peek() != 0)
            throw parser.expected("the end");
        return value;
    }

    private Object value() throws ParserException {
        if (take('\''))
            return string();
        if (take('(')) {
            List<Object> fields = new ArrayList<>();
            while (goesOn(fields.isEmpty(), ')'))
                fields.add(value());
            return TupleFactory.getInstance().newTupleNoCopy(fields);
        }
        if (take('{')) {
            DataBag bag = new DefaultDataBag();
            while (goesOn(bag.size() == 0, '}')) {
                if (peek() != '(')
                    throw expected("a tuple");
                bag.add((Tuple) value());
            }
            return bag;
        }
        return take('[') ? map() : word();
    }

    private boolean goesOn(boolean first, char closer) throws ParserException {
        if (take(closer))
            return false;
        if (!first && !take(','))
            throw expected("\"" + closer + "\"");
        return true;
    }

    private Map<String, Object> map() throws ParserException {
        Map<String, Object> map = new HashMap<>();
        while (goesOn(map.isEmpty(), ']')) {
            if (!take('\''))
                throw expected("a key in quotes");
            String key = string();
            if (!take('#'))
                throw expected("\"#\"");
            map.put(key, value());
        }
        return map;
    }

    private String string() throws ParserException {
        StringBuilder out = new StringBuilder();
        while (at < text.length()) {
            char next = text.charAt(at++);
            if (next == '\'')
                return out.toString();
            out.append(next == '\\' && at < text.length() ? escaped() : next);
        }
        throw expected("a closing quote");
    }

    private char escaped() throws ParserException {
        int known = "ntbrf\\'".indexOf(text.charAt(at++));
        if (known >= 0)
            return "\n\t\b\r\f\\'".charAt(known);
        String code = text.substring(at - 1, Math.min(at + 4, text.length()));
        if (!code.matches("u\\p{XDigit}{4}"))
            throw expected("an escape");
        at += 4;
        return (char) Integer.parseInt(code.substring(1), 16);
    }

    private Object word() throws ParserException {
        Matcher word = WORD.matcher(text).region(at, text.length());
        if (!word.lookingAt())
            throw expected("a value");
        String digits = word.group(1);
        try {
            Object value = digits != null ? number(digits, word.group(2).toLowerCase(Locale.ROOT))
                           : word.group().equalsIgnoreCase("null") ? null : Boolean.valueOf(word.group());
            at = word.end();
            return value;
        } catch (NumberFormatException e) {
            throw expected("a number that fits its type");
        }
    }

    private static Object number(String digits, String suffix) {
        switch (suffix) {
            case "bi":
                return new BigInteger(digits);
            case "bd":
                return new BigDecimal(digits);
            case "l":
                return Long.valueOf(digits);
            case "f":
                return Float.valueOf(digits);
            default:
                return digits.matches("-?\\d+") ? (Object) Integer.valueOf(digits) : Double.valueOf(digits);
        }
    }
}
