#include "value/value.h"

_Static_assert(sizeof(Value) == 16, "a cell is two words");

const char *type_name(Type type)
{
    static const char *const names[TYPE_COUNT] = {
        [TR_NULL] = "null",
        [TR_BOOLEAN] = "boolean",
        [TR_INT] = "int",
        [TR_LONG] = "long",
        [TR_FLOAT] = "float",
        [TR_DOUBLE] = "double",
        [TR_DATETIME] = "datetime",
        [TR_BYTEARRAY] = "bytearray",
        [TR_CHARARRAY] = "chararray",
        [TR_BIGINTEGER] = "biginteger",
        [TR_BIGDECIMAL] = "bigdecimal",
        [TR_MAP] = "map",
        [TR_TUPLE] = "tuple",
        [TR_BAG] = "bag",
    };
    return (unsigned)type < TYPE_COUNT ? names[type] : "value of no known type";
}

Value map_lookup(Value map, const char *key, size_t length)
{
    for (size_t i = 0; map.type == TR_MAP && i < map.length; i++) {
        const Value *pair = &map.as.fields[2 * i];
        if (pair->length == length && bytes_compare(pair->as.text, length, key, length) == 0)
            return pair[1];
    }
    return tr_null();
}
