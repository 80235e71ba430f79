package org.apache.pig.impl.util;

import org.apache.pig.parser.ParserException;

/** A place in a piece of Pig Latin. */
abstract class TextParser {
    final String text;
    private final String kind;
    int at;

    TextParser(String text, String kind) {
        this.text = text;
        this.kind = kind;
    }

    ParserException expected(String what) {
        return new ParserException(
                "expected " + what + " at column " + (at + 1) + " of the " + kind + " \"" + text + "\"");
    }

    /** Skips blanks. At the end it gives 0. */
    char peek() {
        while (at < text.length() && Character.isWhitespace(text.charAt(at)))
            at++;
        return at < text.length() ? text.charAt(at) : 0;
    }

    boolean take(char wanted) {
        boolean found = peek() == wanted;
        if (found)
            at++;
        return found;
    }
}
