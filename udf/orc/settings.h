/* settings.h - the options of ORC and OrcStorage. */
#pragma once

#include "format.h"

typedef struct Settings {
    Compression compression;
    size_t stripe_size;
    size_t chunk_size;
    bool v2;           /* File version 0.12, with its encoding of integers; else 0.11. */
    bool keeps_tuples; /* A bag of one field is a list of structs too. */
} Settings;

bool settings_read(TrCall *call, Settings *settings); /* False after failing the call. */
