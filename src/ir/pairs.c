#include "ir/pairs.h"

value_id build_pair(weft_builder *b, value_id payload, value_id tag)
{
    value_id both = build_unary(b, WEFT_OP_I64X2_SPLAT, payload);
    return build_instruction(b, (instruction){WEFT_OP_I64X2_REPLACE_LANE, WEFT_V128,
                                              .lane = PAIR_TAG, .operands = {both, tag}});
}

/* NO_VALUE unless the pair was made of words. */
static value_id known_word(const function *fn, value_id pair, pair_word word)
{
    const instruction *made = instruction_at(fn, pair);
    if (made->op == WEFT_OP_I64X2_REPLACE_LANE) {
        if (made->lane == word)
            return made->operands[1];
        made = instruction_at(fn, made->operands[0]);
    }
    return made->op == WEFT_OP_I64X2_SPLAT ? made->operands[0] : NO_VALUE;
}

static value_id word_of_plain_pair(weft_builder *b, value_id pair, pair_word word)
{
    value_id known = known_word(b->fn, pair, word);
    return known ? known
                 : build_instruction(b, (instruction){WEFT_OP_I64X2_EXTRACT_LANE, WEFT_I64,
                                                      .lane = (uint8_t)word, .operands = {pair}});
}

value_id build_word_of_pair(weft_builder *b, value_id pair, pair_word word)
{
    instruction choice = *instruction_at(b->fn, pair);
    if (choice.op != WEFT_OP_SELECT)
        return word_of_plain_pair(b, pair, word);
    choice.type = WEFT_I64;
    choice.operands[0] = word_of_plain_pair(b, choice.operands[0], word);
    choice.operands[1] = word_of_plain_pair(b, choice.operands[1], word);
    return build_instruction(b, choice);
}
