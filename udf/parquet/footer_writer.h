/* footer_writer.h - ends a file with its schema and the places of its row groups. */
#pragma once

#include "chunk_writer.h"
#include "layout.h"

/* Each block's note is a ChunkNote for each column. */
void footer_write(TrCall *call, const Layout *layout, Compression compression,
                  const TrStoredBlock *const *blocks, size_t count, TrOutput *output);
