package org.apache.pig;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.pig.impl.logicalLayer.FrontendException;

/** A loader that can leave out the fields that a script does not use. */
public interface LoadPushDown {
    enum OperatorSet { PROJECTION }

    List<OperatorSet> getFeatures();
    RequiredFieldResponse pushProjection(RequiredFieldList wanted) throws FrontendException;

    /** A field that is used. */
    class RequiredField implements Serializable {
        private static final long serialVersionUID = 1L;

        private String alias;
        private int index;
        private List<RequiredField> subFields;
        private byte type;

        public RequiredField() {}

        public RequiredField(String alias, int index, List<RequiredField> subFields, byte type) {
            this.alias = alias;
            this.index = index;
            this.subFields = subFields;
            this.type = type;
        }

        public String getAlias() {
            return alias;
        }

        public void setAlias(String value) {
            alias = value;
        }

        public int getIndex() {
            return index;
        }

        public void setIndex(int value) {
            index = value;
        }

        public List<RequiredField> getSubFields() {
            return subFields;
        }

        public void setSubFields(List<RequiredField> value) {
            subFields = value;
        }

        public byte getType() {
            return type;
        }

        public void setType(byte value) {
            type = value;
        }

        @Override
        public String toString() {
            return index < 0 ? String.valueOf(alias) : Integer.toString(index);
        }
    }

    /** The fields that are used, in order. */
    class RequiredFieldList implements Serializable {
        private static final long serialVersionUID = 1L;

        private List<RequiredField> fields;

        public RequiredFieldList() {}

        public RequiredFieldList(List<RequiredField> fields) {
            this.fields = fields;
        }

        public List<RequiredField> getFields() {
            return fields;
        }

        public void add(RequiredField field) {
            if (fields == null)
                fields = new ArrayList<>();
            fields.add(field);
        }

        @Override
        public String toString() {
            return String.valueOf(fields);
        }
    }

    /** Whether the loader's tuples will hold those fields alone. */
    class RequiredFieldResponse {
        private boolean honored;

        public RequiredFieldResponse(boolean honored) {
            this.honored = honored;
        }

        public boolean getRequiredFieldResponse() {
            return honored;
        }

        public void setRequiredFieldResponse(boolean value) {
            honored = value;
        }
    }
}
