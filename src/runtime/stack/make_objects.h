#pragma once

#include "weft/speculate.h"

/* Makes the objects that `description`, a frame with OBJECTS_TAG, describes, and puts them into the
 * frames that follow it in the same array. */
void make_objects(const weft_function *owner, const weft_frame *description, void *context);
