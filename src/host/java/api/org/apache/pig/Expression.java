package org.apache.pig;

import java.util.List;
import org.apache.pig.data.DataType;

/** A condition that a loader may be offered. Trotter offers none, and filters the rows itself. */
public abstract class Expression {
    public enum OpType {
        OP_PLUS(" + "),
        OP_MINUS(" - "),
        OP_TIMES(" * "),
        OP_DIV(" / "),
        OP_MOD(" % "),
        OP_EQ(" == "),
        OP_NE(" != "),
        OP_GT(" > "),
        OP_GE(" >= "),
        OP_LT(" < "),
        OP_LE(" <= "),
        OP_MATCH(" matches "),
        OP_IN(" in "),
        OP_BETWEEN(" between "),
        OP_NULL(" is null"),
        OP_NOT(" not"),
        OP_AND(" and "),
        OP_OR(" or "),
        TERM_COL(" Column "),
        TERM_CONST(" Constant ");

        private final String text;

        OpType(String text) {
            this.text = text;
        }

        @Override
        public String toString() {
            return text;
        }
    }

    protected OpType opType;
    protected byte dataType;

    public OpType getOpType() {
        return opType;
    }

    public byte getDataType() {
        return dataType;
    }

    public static class BetweenExpression extends Expression {
        private final Object lower;
        private final Object upper;

        public BetweenExpression(Object lower, Object upper) {
            opType = OpType.OP_BETWEEN;
            this.lower = lower;
            this.upper = upper;
        }

        public Object getLower() {
            return lower;
        }

        public Object getUpper() {
            return upper;
        }

        @Override
        public String toString() {
            return opType + "" + lower + " and " + upper;
        }
    }

    public static class InExpression extends Expression {
        private final List<Object> values;

        public InExpression(List<Object> values) {
            opType = OpType.OP_IN;
            this.values = values;
        }

        public List<Object> getValues() {
            return values;
        }

        @Override
        public String toString() {
            return opType + "" + values;
        }
    }

    public static class UnaryExpression extends Expression {
        private final Expression operand;

        public UnaryExpression(Expression operand, OpType type) {
            opType = type;
            this.operand = operand;
        }

        public Expression getExpression() {
            return operand;
        }

        @Override
        public String toString() {
            return "(" + (opType == OpType.OP_NOT ? "not " + operand : operand + "" + opType) + ")";
        }
    }

    public static class BinaryExpression extends Expression {
        private final Expression left;
        private final Expression right;

        public BinaryExpression(Expression left, Expression right, OpType type) {
            opType = type;
            this.left = left;
            this.right = right;
        }

        public Expression getLhs() {
            return left;
        }

        public Expression getRhs() {
            return right;
        }

        @Override
        public String toString() {
            return "(" + left + opType + right + ")";
        }
    }

    public static class Column extends Expression {
        private String name;

        public Column(String name) {
            this(name, DataType.UNKNOWN);
        }

        public Column(String name, byte type) {
            opType = OpType.TERM_COL;
            dataType = type;
            this.name = name;
        }

        public String getName() {
            return name;
        }

        public void setName(String value) {
            name = value;
        }

        @Override
        public String toString() {
            return name;
        }
    }

    public static class Const extends Expression {
        private final Object value;

        public Const(Object value) {
            opType = OpType.TERM_CONST;
            dataType = DataType.findType(value);
            this.value = value;
        }

        public Object getValue() {
            return value;
        }

        @Override
        public String toString() {
            return value instanceof String ? "'" + value + "'" : String.valueOf(value);
        }
    }
}
