/* The order of texts in a dictionary of no particular language. */
#pragma once

#include "js/text/span.h"

/* Negative, zero or positive. Both texts are in the normal form NFD. */
int collate(text_span a, text_span b);
