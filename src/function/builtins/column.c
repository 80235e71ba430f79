#include "function/builtins/column.h"

void column_flush(ColumnBag *column)
{
    for (size_t i = 0; i < column->count && !context_failed(column->bag.context); i++)
        bag_add(&column->bag, &column->cells[i], 1);
    column->count = 0;
}

Value column_end(ColumnBag *column)
{
    if (column->bag.bytes) {
        column_flush(column);
        return bag_end(&column->bag);
    }
    size_t count = column->count;
    Value *tuples = context_cells(column->bag.context, 2 * count);
    if (!tuples)
        return tr_null();
    Value *fields = tuples + count;
    for (size_t i = 0; i < count; i++) {
        fields[i] = column->cells[i];
        tuples[i] = value_tuple(&fields[i], 1);
    }
    return bag_wrap(column->bag.context, tuples, count);
}
