/* limb_room.h - working memory for GMP, which ends the process when an allocation of its own fails.
 * Between limb_room_lend and limb_room_end, GMP's requests on this thread are met from memory that
 * has been set aside already, so running out of it is an ordinary failure. */
#ifndef TROTTER_VALUE_NUMBER_LIMB_ROOM_H
#define TROTTER_VALUE_NUMBER_LIMB_ROOM_H

#include "runtime/context.h"

#include <gmp.h>

/* For one call whose largest operand or result has `limbs` limbs. False on failure. */
bool limb_room_lend(Context *context, mp_size_t limbs);
void limb_room_end(Context *context);

#endif
