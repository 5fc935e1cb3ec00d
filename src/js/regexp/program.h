/* The compiled form of a pattern: what compile.c writes and match.c runs. */
#pragma once

#include "js/regexp/regexp.h"
#include "js/text/case.h"

/* What lies ahead in the text is a Latin-1 unit or one of these. */
enum { AHEAD_WIDE = MAX_LATIN1 + 1, AHEAD_END, FILTER_WORDS = AHEAD_END / 64 + 1 };

/* A set of the things that may lie ahead. */
typedef struct regexp_filter {
    uint64_t words[FILTER_WORDS];
} regexp_filter;

static inline bool filter_has(const regexp_filter *filter, uint32_t ahead)
{
    return filter->words[ahead / 64] >> (ahead % 64) & 1;
}

static inline void filter_add(regexp_filter *filter, uint32_t ahead)
{
    filter->words[ahead / 64] |= UINT64_C(1) << (ahead % 64);
}

static inline uint32_t ahead_in(text_span text, uint32_t position)
{
    if (position == text.length)
        return AHEAD_END;
    uint32_t unit = span_at(text, position);
    return MIN(unit, (uint32_t)AHEAD_WIDE);
}

/* A character class. The filter decides for Latin-1, and says whether any wider unit may belong. */
typedef struct regexp_class {
    regexp_filter filter;
    uint32_t first_range; /* ascending and apart */
    uint32_t range_count;
    bool reads_pairs; /* it takes a pair of surrogates for one character */
} regexp_class;

#define REGEXP_UNBOUNDED UINT32_MAX

typedef enum regexp_opcode {
    RE_UNIT,         /* `unit` or `other_case` */
    RE_CLASS,        /* `operand` */
    RE_CLASS_BEHIND, /* the same, reading backwards */
    RE_WHOLE_RUN,    /* a greedy run to which giving units back would be no use */
    RE_MARK,         /* a save that every match makes, so that it needs no undoing */
    RE_TEXT_START,
    RE_TEXT_END,
    RE_LINE_START,
    RE_LINE_END,
    RE_BOUNDARY, /* of a word, under `rule` */
    RE_NOT_BOUNDARY,
    RE_BETWEEN_CHARACTERS, /* not within a pair of surrogates */
    RE_GREEDY_RUN,         /* `min` to `max` of class `operand`, ending where `filter` holds */
    RE_LAZY_RUN,           /* the same, shortest first */
    RE_SPLIT,       /* goes to `target` if `filter` holds, and else or later to `other_target` */
    RE_JUMP,        /* to `target` */
    RE_SAVE,        /* the position, in register `operand` */
    RE_CLEAR,       /* the registers from `min` up to `max` */
    RE_COUNT_START, /* zeroes register `operand` */
    RE_COUNT_TEST,  /* below `min`, skips the split that follows; at `max`, goes to `target` */
    RE_COUNT_STEP,  /* increments register `operand` */
    RE_PROGRESS,    /* fails at the position in register `operand`, once the next counts `min` */
    RE_REFERENCE,   /* the text of group `operand`, under `rule` */
    RE_REFERENCE_BEHIND,
    RE_LOOK,        /* opens a lookaround; if its body fails, goes to `target` */
    RE_LOOK_ACCEPT, /* forgets the body's choices, steps back to its start, goes to `target` */
    RE_LOOK_REJECT, /* undoes the body, and fails */
    RE_FAIL,
    RE_MATCH,
} regexp_opcode;

/* Those before it only test, and go on to the next. */
#define RE_FIRST_WITH_CHOICES RE_GREEDY_RUN

typedef struct regexp_instruction {
    regexp_opcode opcode;
    union {
        uint32_t operand;
        uint32_t other_filter; /* must hold for `other_target` */
        struct {
            uint16_t unit;
            uint16_t other_case;
        };
    };
    uint32_t target;
    uint32_t filter;
    union {
        uint32_t min;
        uint32_t other_target;
        case_rule rule;
    };
    uint32_t max;
} regexp_instruction;

/* Its units follow the table of these. */
typedef struct stored_name {
    uint32_t group;
    uint32_t start;
    uint32_t length;
} stored_name;

enum { MAX_LITERAL_LENGTH = 11 };

/* Latin-1 units that every match holds in a row, beginning at most `farthest` units into it. */
typedef struct regexp_literal {
    uint32_t farthest; /* or REGEXP_UNBOUNDED */
    uint8_t length;
    char units[MAX_LITERAL_LENGTH];
} regexp_literal;

/* Followed by the instructions, and by the four tables at their offsets. */
struct regexp_program {
    regexp_filter start; /* holds where a match begins */
    uint32_t only_start; /* the one Latin-1 unit that passes it, or NO_INDEX */
    regexp_literal literal;
    bool is_literal;  /* it is nothing but that */
    bool is_anchored; /* can match only where the search begins */
    bool is_by_code_point;
    /* No match begins farther from the end of the text than this. */
    uint32_t farthest_start;
    uint32_t name_count;
    uint32_t instruction_count;
    uint32_t group_count;
    uint32_t register_count;
    size_t classes_offset;
    size_t filters_offset;
    size_t ranges_offset;
    size_t names_offset;
    size_t size;
    regexp_instruction code[];
};

static inline const regexp_class *program_classes(const regexp_program *program)
{
    return (const regexp_class *)((const uint8_t *)program + program->classes_offset);
}

static inline const regexp_filter *program_filters(const regexp_program *program)
{
    return (const regexp_filter *)((const uint8_t *)program + program->filters_offset);
}

static inline const code_range *program_ranges(const regexp_program *program)
{
    return (const code_range *)((const uint8_t *)program + program->ranges_offset);
}

/* How many units the member of the class has that begins, or ends, at `position`; 0 if there is
 * none. The text is wide, and goes on in that direction. */
uint32_t regexp_member_after(const regexp_program *program, const regexp_class *class,
                             const uint16_t *units, uint64_t length, uint64_t position);
uint32_t regexp_member_before(const regexp_program *program, const regexp_class *class,
                              const uint16_t *units, uint64_t length, uint64_t position);

/* Beside ASCII's, these fold to a letter of words. */
enum { LONG_S = 0x17f, KELVIN_SIGN = 0x212a };

typedef enum choice_kind {
    CHOICE_BRANCH,
    CHOICE_LOOKAHEAD, /* a branch, and where the lookahead's own choices begin */
    CHOICE_SHORTER,   /* the run at `address` may end earlier, down to `bound` */
    CHOICE_LONGER,    /* or later, up to `bound` */
    CHOICE_UNDO,      /* register `address` held `position` */
} choice_kind;

typedef struct regexp_choice {
    choice_kind kind;
    uint32_t address;
    uint32_t position;
    uint32_t bound;
} regexp_choice;

/* The first place from `start` on where a match may begin, or else the end of the text. */
static inline uint32_t find_candidate(const regexp_program *program, text_span text, uint32_t start)
{
    if (!text.is_wide && program->only_start != NO_INDEX) {
        const uint8_t *found =
            memchr(text.narrow + start, (int)program->only_start, text.length - start);
        return found ? (uint32_t)(found - text.narrow) : text.length;
    }
    while (start < text.length && !filter_has(&program->start, ahead_in(text, start)))
        start++;
    return start;
}

/* False if there is no memory, or the limit is reached. */
bool regexp_grow_stack(regexp_matcher *matcher);

/* The matcher has a stack, and room for the registers, which are clear. */
regexp_outcome regexp_interpret(regexp_matcher *matcher, const regexp_program *program,
                                text_span text, uint32_t start);
