#include "inspect/listing.h"

#include "base/text.h"
#include "inspect/decoder.h"

#include <ctype.h>
#include <pthread.h>

/* ---- Names ---- */

const char *plain_name(arena *memory, const char *name)
{
    text_buffer plain = {0};
    text_append(memory, &plain, "", 0);
    for (; *name; name++) {
        if (iscntrl((unsigned char)*name))
            text_print(memory, &plain, "\\x%02x", *name);
        else
            text_append(memory, &plain, name, 1);
    }
    return plain.items;
}

const char *machine_block_name(arena *memory, const machine_function *fn, block_id id)
{
    const machine_block *blocks = fn->blocks.items;
    block_id owner = id;
    while (blocks[owner].origin == NO_BLOCK)
        owner--;
    return owner == id ? text_format(memory, "b%u", blocks[id].origin)
                       : text_format(memory, "b%u.%u", blocks[owner].origin, id - owner);
}

typedef struct lister {
    arena *memory;
    const machine_code *code;
    const char **labels; /* by offset */
    const char **frame_names;
    listing lines;
    uint32_t next_mark;
    uint32_t next_relocation;
    uint32_t next_site;
    uint32_t first_datum; /* the lowest offset of data that an instruction has named */
    source_position position;
} lister;

/* Of blocks that start at one offset, only the last has code. */
static uint32_t find_labels(lister *l)
{
    const machine_code *code = l->code;
    uint32_t data_offset = code->bytes.count;
    l->labels = arena_zeroed(l->memory, const char *, (size_t)code->bytes.count + 1);
    for (uint32_t i = 0; i < code->marks.count; i++) {
        code_mark mark = code->marks.items[i];
        const char **label = &l->labels[mark.offset];
        if (mark.kind == MARK_BLOCK)
            *label = machine_block_name(l->memory, code->source, mark.index);
        else if (mark.kind == MARK_COPY && !*label)
            *label = text_format(l->memory, "copy of %s",
                                 machine_block_name(l->memory, code->source, mark.index));
        else if (mark.kind == MARK_STUBS)
            *label = "stubs";
        else if (mark.kind == MARK_DATA)
            data_offset = mark.offset;
    }
    return data_offset;
}

static const char *place_name(const lister *l, uint32_t offset)
{
    const char *label = l->labels[offset];
    return label && label[0] == 'b' ? label : text_format(l->memory, "0x%x", offset);
}

static const char *reference_name(const lister *l, const relocation *field)
{
    switch ((reference_kind)field->reference) {
    case REFERENCE_SYMBOL: {
        const symbol *named = &l->code->source->source->symbols.items[field->index];
        return text_format(
            l->memory, "@%s",
            plain_name(l->memory, named->function ? named->function->name : named->name));
    }
    case REFERENCE_CODE:
        return place_name(l, field->index);
    case REFERENCE_COUNTERS:
        return text_format(l->memory, "counters+%u", field->index);
    case REFERENCE_ROUTINE:
        return field->index == ROUTINE_TRAP ? "trap" : "runtime";
    default:
        return field->index == offsetof(thread_words, stack_limit)  ? "stack_limit"
               : field->index == offsetof(thread_words, exit_frame) ? "exit_frame"
                                                                    : "thread";
    }
}

static const char *site_note(const lister *l, const code_site *site)
{
    if (site->handler)
        return text_format(l->memory, "throws to %s", place_name(l, site->handler));
    if (site->trap == 0)
        return NULL;
    if (is_fault_trap(site->trap))
        return "may trap";
    weft_error *trap =
        weft_trap_error(site->trap == TRAP_ON_ENTRY ? WEFT_TRAP_STACK_EXHAUSTED : site->trap);
    const char *note = text_format(l->memory, "%s", weft_error_message(trap));
    weft_error_free(trap);
    return note;
}

/* ---- Lines: each takes the records that lie within its bytes ---- */

static const relocation *take_relocation(lister *l, uint32_t end)
{
    bool is_due = l->next_relocation < l->code->relocations.count &&
                  l->code->relocations.items[l->next_relocation].offset < end;
    return is_due ? &l->code->relocations.items[l->next_relocation++] : NULL;
}

static void take_marks(lister *l, uint32_t offset)
{
    const machine_code *code = l->code;
    for (; l->next_mark < code->marks.count && code->marks.items[l->next_mark].offset <= offset;
         l->next_mark++) {
        code_mark mark = code->marks.items[l->next_mark];
        if (mark.kind != MARK_SOURCE)
            l->position = (source_position){0};
        else if (mark.index != NO_VALUE)
            l->position = code->source->source->positions.items[mark.index];
    }
}

static void take_site(lister *l, listing_line *line, uint32_t end)
{
    if (l->next_site == l->code->sites.count || l->code->sites.items[l->next_site].offset > end)
        return;
    const code_site *site = &l->code->sites.items[l->next_site++];
    line->note = site_note(l, site);
    l->position = site->position;
}

/* A relocated operand is the one in brackets, and holds no address yet. */
static const char *with_name(const lister *l, const char *text, const char *name)
{
    const char *open = strchr(text, '[');
    if (!open)
        return text_format(l->memory, "%s + %s", text, name);
    return text_format(l->memory, "%.*s[%s%s", (int)(open - text), text, name, strchr(open, ']'));
}

static uint32_t list_instruction(lister *l, uint32_t offset)
{
    decoded_instruction decoded =
        decode_instruction(l->code->bytes.items, l->code->bytes.count, offset);
    const char *text = decoded.text;
    uint32_t end = offset + decoded.length;

    take_marks(l, offset);
    listing_line line = {offset, .label = l->labels[offset]};
    const relocation *field = take_relocation(l, end);
    if (!field)
        l->first_datum = MIN(l->first_datum, decoded.datum);
    if (field && field->kind == RELOCATE_PATCH_POINT)
        line.text = text_format(l->memory, "%s (patch point)", text);
    else if (field)
        line.text = with_name(l, text, reference_name(l, field));
    else if (decoded.goal != NO_INDEX)
        line.text = text_format(l->memory, "%.*s %s", (int)(strrchr(text, ' ') - text), text,
                                place_name(l, decoded.goal));
    else
        line.text = arena_string(l->memory, text, strlen(text));
    take_site(l, &line, end);
    line.position = l->position.offset;
    line.inlined = l->frame_names[l->position.frame];
    vector_push(l->memory, &l->lines, line);
    return end;
}

/* Constants and jump tables, a word a line. */
static void list_data(lister *l)
{
    const char *label = "data";
    uint64_t word;
    for (uint32_t offset = l->first_datum; offset < l->code->bytes.count;
         offset += sizeof word, label = NULL) {
        word = 0;
        memcpy(&word, l->code->bytes.items + offset,
               MIN(sizeof word, l->code->bytes.count - offset));
        const relocation *field = take_relocation(l, offset + sizeof word);
        const char *text = field ? text_format(l->memory, "dq %s", reference_name(l, field))
                                 : text_format(l->memory, "dq 0x%016jx", (uintmax_t)word);
        vector_push(l->memory, &l->lines, (listing_line){offset, label, .text = text});
    }
}

listing list_code(arena *memory, const machine_code *code)
{
    const function *fn = code->source->source;
    lister l = {.memory = memory, .code = code, .first_datum = code->bytes.count};
    l.frame_names = arena_zeroed(memory, const char *, (size_t)fn->inlined_frames.count + 1);
    for (uint32_t i = 1; i < fn->inlined_frames.count; i++)
        l.frame_names[i] = plain_name(memory, fn->inlined_frames.items[i].function->name);
    uint32_t data_offset = find_labels(&l);
    for (uint32_t offset = 0; offset < data_offset;)
        offset = list_instruction(&l, offset);
    list_data(&l);
    return l.lines;
}

const char *listing_comment(arena *memory, const listing *lines, uint32_t index,
                            source_file *source)
{
    const listing_line *line = &lines->items[index];
    bool is_same = index > 0 && !line->label && !line->note && line[-1].position == line->position;
    if (line->position == 0 || is_same)
        return line->note ? line->note : "";
    return text_format(memory, "%s%s%s%s%s", source_locate(memory, source, line->position).where,
                       line->inlined ? " in " : "", line->inlined ? line->inlined : "",
                       line->note ? ", " : "", line->note ? line->note : "");
}

void print_listing(arena *memory, text_buffer *text, const listing *lines, source_file *source)
{
    for (uint32_t i = 0; i < lines->count; i++) {
        const listing_line *line = &lines->items[i];
        const char *comment = listing_comment(memory, lines, i, source);
        if (line->label)
            text_print(memory, text, "%s:\n", line->label);
        text_print(memory, text, "%6x  %-*s%s%s\n", line->offset, *comment ? LISTING_WIDTH : 0,
                   line->text, *comment ? " ; " : "", comment);
    }
}

weft_error *listing_load_decoder(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool is_loaded;
    pthread_mutex_lock(&lock);
    weft_error *error = is_loaded ? NULL : decoder_load();
    is_loaded = !error;
    pthread_mutex_unlock(&lock);
    return error;
}
