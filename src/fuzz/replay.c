/* Reads a whole log, and then applies its steps. */
#include "fuzz/log.h"
#include "fuzz/steps.h"

enum { LONGEST_QUOTE = 60 };

typedef struct log_word {
    const char *text;
    uint32_t length;
} log_word;

typedef struct parsed_step {
    const transformation *kind;
    index_vector operands;
} parsed_step;

static log_word take_word(log_line *line)
{
    log_word word = {line->text, 0};
    while (word.length < line->length && !is_log_blank(word.text[word.length]))
        word.length++;
    uint32_t taken = word.length;
    while (taken < line->length && is_log_blank(line->text[taken]))
        taken++;
    line->text += taken;
    line->length -= taken;
    return word;
}

static bool parse_operand(log_word word, uint32_t *operand)
{
    uint64_t value = 0;
    for (uint32_t i = 0; i < word.length; i++) {
        if (word.text[i] < '0' || word.text[i] > '9')
            return false;
        value = value * 10 + (uint64_t)(word.text[i] - '0');
        if (value > UINT32_MAX)
            return false;
    }
    *operand = (uint32_t)value;
    return true;
}

static const transformation *find_kind(fuzz_catalogue catalogue, log_word name)
{
    for (uint32_t i = 0; i < catalogue.count; i++) {
        const transformation *kind = catalogue.kinds[i];
        if (strlen(kind->name) == name.length && memcmp(kind->name, name.text, name.length) == 0)
            return kind;
    }
    return NULL;
}

static weft_error *bad_word(log_word word, const char *complaint)
{
    int shown = (int)MIN(word.length, LONGEST_QUOTE);
    return weft_error_new(WEFT_INVALID, "'%.*s' %s", shown, word.text, complaint);
}

static weft_error *parse_step(arena *memory, fuzz_catalogue catalogue, log_line line,
                              parsed_step *step)
{
    log_word name = take_word(&line);
    const transformation *kind = step->kind = find_kind(catalogue, name);
    if (!kind)
        return bad_word(name, "is no kind of step");

    while (line.length) {
        log_word word = take_word(&line);
        uint32_t operand;
        if (!parse_operand(word, &operand))
            return bad_word(word, "is not a decimal number of 32 bits");
        vector_push(memory, &step->operands, operand);
    }
    uint32_t count = step->operands.count;
    if (count == kind->operand_count || (count > kind->operand_count && kind->takes_more))
        return NULL;
    return weft_error_new(WEFT_INVALID, "%s takes %s%u operand%s, not %u", kind->name,
                          kind->takes_more ? "at least " : "", kind->operand_count,
                          kind->operand_count == 1 ? "" : "s", count);
}

weft_error *fuzz_replay(arena *memory, fuzz_catalogue catalogue, fuzz_subject *subject,
                        const char *log, size_t size, skip_listener listener)
{
    line_vector lines = log_lines(memory, log, size);
    parsed_step *steps = arena_zeroed(memory, parsed_step, lines.count);
    for (uint32_t i = 0; i < lines.count; i++) {
        weft_error *error = parse_step(memory, catalogue, lines.items[i], &steps[i]);
        if (error)
            return weft_error_set_place(error, "%u", lines.items[i].number);
    }
    for (uint32_t i = 0; i < lines.count; i++) {
        fuzz_step step = {steps[i].operands.items, steps[i].operands.count};
        const char *reason = steps[i].kind->obstacle(subject, step);
        if (!reason)
            fuzz_apply(catalogue, steps[i].kind, subject, step);
        else if (listener.hear)
            listener.hear(listener.context, lines.items[i].number, steps[i].kind->name, reason);
    }
    return NULL;
}
