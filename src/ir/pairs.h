/* Boxed values of two words. Such a pair is a v128 with the payload in its first lane and the tag
 * in its second, so it can go wherever a value can. Taking apart what has just been put together
 * builds nothing, and opt/unpair.c does the rest to keep pairs out of vector registers. */
#pragma once

#include "ir/builder.h"

typedef enum pair_word { PAIR_PAYLOAD, PAIR_TAG, PAIR_WORDS } pair_word;

/* Both words are i64s. */
value_id build_pair(weft_builder *b, value_id payload, value_id tag);
value_id build_word_of_pair(weft_builder *b, value_id pair, pair_word word);
