/* regex_loader.c - MyRegExLoader, and the loaders of web servers' access logs. */
#include "piggybank.h"

/* Address, log name, user, [time], "method URI protocol", status and size. */
#define REQUEST                                                                                    \
    "^(\\S++)\\s++(\\S++)\\s++(\\S++)\\s++\\[([^\\]]++)\\]\\s++"                                   \
    "\"(\\S++)\\s++(\\S.*?)\\s++([^\\s\"]++)\"\\s++(\\S++)\\s++(\\S++)"

const char common_log_pattern[] = REQUEST "\\s*$";
const char combined_log_pattern[] = REQUEST "\\s++\"([^\"]*+)\"\\s++\"(.*)\"\\s*$";

void regex_loader_open(TrCall *call)
{
    size_t options = call->data ? 0 : 1;
    if (!open_state(call, 1, options, options))
        return;
    const char *pattern = call->data ? call->data : call->options[0];
    call->state = tr_regex(call, bytes_between(pattern, pattern + strlen(pattern)), false);
}

TrValue regex_loader_read(TrCall *call, TrValue record, const TrInput *input)
{
    (void)input;
    TrValue groups = tr_regex_groups(call, call->state, record);
    if (groups.type == TR_TUPLE)
        return tuple_of(groups.as.fields + 1, groups.length - 1);
    size_t blanks = 0;
    while (blanks < record.length && record.as.text[blanks] == ' ')
        blanks++;
    if (blanks < record.length)
        tr_warn(call, "a line that does not match the pattern was skipped", tr_slice(record, 0, 0));
    return tr_null();
}
