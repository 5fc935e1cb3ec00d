/* Reads a program, in one pass. An expression leaves its value in the slot that it is given, and
 * uses those above it meanwhile. */
#include "objects.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 100 };

typedef struct names {
    const char *items[NAME_LIMIT];
    uint32_t count;
} names;

typedef struct scope {
    method *method;
    names slots; /* "" for those without a name */
} scope;

static struct {
    char *next;
    char pending; /* the character that the end of the latest word has replaced */
    const char *word;
    uint32_t line;
    uint32_t depth;
    names classes, interfaces, selectors;
} in = {.line = 1};

static void require(bool holds, const char *complaint)
{
    if (holds)
        return;
    fprintf(stderr, "line %u: %s, at '%s'\n", in.line, complaint, in.word);
    exit(1);
}

/* ---- Words ---- */

static char next_character(void)
{
    char next = in.pending ? in.pending : *in.next;
    in.pending = 0;
    in.next += next != 0;
    in.line += next == '\n';
    return next;
}

/* Returns the word that it leaves. At the end, the word is empty. */
static const char *advance(void)
{
    const char *left = in.word;
    char first = next_character();
    for (bool in_comment = false; first && (in_comment || first == ';' || isspace((uint8_t)first));
         first = next_character())
        in_comment = first == ';' || (in_comment && first != '\n');
    in.word = first == '(' ? "(" : first == ')' ? ")" : first ? in.next - 1 : "";
    if (first && !strchr("()", first)) {
        in.next += strcspn(in.next, "(); \t\r\n");
        in.pending = *in.next;
        *in.next = '\0';
    }
    return left;
}

static bool accept(const char *word)
{
    return strcmp(in.word, word) == 0 && (advance(), true);
}

static const char *name(void)
{
    require(!strchr("()", *in.word), "expected a name");
    return advance();
}

static int32_t find(const char *const *items, uint32_t count, const char *wanted)
{
    while (count > 0 && strcmp(items[count - 1], wanted) != 0)
        count--;
    return (int32_t)count - 1;
}

static uint32_t known(const names *among)
{
    int32_t found = find(among->items, among->count, in.word);
    require(found >= 0, "unknown name");
    advance();
    return (uint32_t)found;
}

static uint32_t add_name(names *among, const char *added)
{
    require(among->count < NAME_LIMIT, "too many names");
    among->items[among->count] = added;
    return among->count++;
}

/* ---- Code ---- */

static instruction *emit(scope *s, instruction ins)
{
    require(s->method->length + 1 < CODE_LIMIT, "the method is too long");
    instruction *placed = &s->method->code[s->method->length++];
    ins.is_label = placed->is_label;
    *placed = ins;
    return placed;
}

static int32_t label(scope *s)
{
    s->method->code[s->method->length].is_label = true;
    return (int32_t)s->method->length;
}

static uint32_t new_slot(scope *s, const char *slot_name)
{
    require(s->slots.count < SLOT_LIMIT, "the method needs too many slots");
    if (s->slots.count == s->method->slot_count)
        s->method->slot_count++;
    return add_name(&s->slots, slot_name);
}

static void expression(scope *s, uint32_t d);

/* Up to a closing parenthesis. */
static void sequence(scope *s, uint32_t d)
{
    while (!accept(")"))
        expression(s, d);
}

static uint32_t operand(scope *s)
{
    uint32_t slot = new_slot(s, "");
    expression(s, slot);
    return slot;
}

static scope open_method(const class *owner, uint32_t number, const char *title,
                         const char *argument)
{
    method *made = calloc(1, sizeof *made);
    require(made, "out of memory");
    *made = (method){owner, number, .next = world.methods};
    world.methods = made;
    declare_method(made, title);
    require(made->function, "out of memory");
    scope s = {.method = made};
    new_slot(&s, "self");
    new_slot(&s, argument);
    return s;
}

static const method *read_method(void)
{
    const class *owner = world.classes[known(&in.classes)];
    uint32_t number = known(&in.selectors);
    require(owner->interfaces >> world.selectors[number].interface & 1,
            "the class lacks that interface");
    require(accept("("), "expected (");
    const char *argument = *in.word == ')' ? "" : name();
    require(accept(")"), "expected )");

    char title[2 * NAME_LIMIT];
    snprintf(title, sizeof title, "%s.%s", in.classes.items[owner->number],
             in.selectors.items[number]);
    scope s = open_method(owner, number, title, argument);
    uint32_t result = new_slot(&s, "");
    sequence(&s, result);
    emit(&s, (instruction){RETURN, .a = result});
    return s.method;
}

/* Reads a slot or a field, or with `is_set` gives it a value. */
static void access(scope *s, uint32_t d, bool is_set)
{
    const class *owner = s->method->class;
    int32_t slot = find(s->slots.items, s->slots.count, in.word);
    int32_t field = owner ? find(owner->fields, owner->field_count, in.word) : -1;
    require(*in.word && (slot >= 0 || field >= 0) && !(is_set && slot == 0), "unknown name");
    advance();
    if (is_set)
        expression(s, d);
    if (slot >= 0)
        emit(s, (instruction){MOVE, .d = is_set ? (uint32_t)slot : d,
                              .a = is_set ? d : (uint32_t)slot});
    else
        emit(s, (instruction){is_set ? SET_FIELD : GET_FIELD, d, 0, d, .number = field});
}

/* ---- Forms, each from after its first word through its closing parenthesis ---- */

static void read_if(scope *s, uint32_t d)
{
    instruction *to_else = emit(s, (instruction){JUMP_UNLESS, .a = operand(s)});
    expression(s, d);
    instruction *to_end = emit(s, (instruction){.op = JUMP});
    to_else->number = label(s);
    sequence(s, d);
    to_end->number = label(s);
}

static void read_while(scope *s, uint32_t d)
{
    int32_t top = label(s);
    instruction *to_end = emit(s, (instruction){JUMP_UNLESS, .a = operand(s)});
    sequence(s, d);
    emit(s, (instruction){JUMP, .number = top});
    to_end->number = label(s);
}

static void read_try(scope *s, uint32_t d)
{
    uint32_t first = s->method->length;
    expression(s, d);
    instruction *to_end = emit(s, (instruction){.op = JUMP});
    uint32_t handler = (uint32_t)label(s);
    for (instruction *ins = &s->method->code[first]; ins < to_end; ins++)
        ins->handler = ins->handler ? ins->handler : handler;
    emit(s, (instruction){CATCH, .d = new_slot(s, name())});
    sequence(s, d);
    to_end->number = label(s);
}

static void read_let(scope *s, uint32_t d)
{
    const char *bound = name();
    uint32_t slot = operand(s);
    s->slots.items[slot] = bound;
    sequence(s, d);
}

static void read_new(scope *s, uint32_t d)
{
    const class *of = world.classes[known(&in.classes)];
    uint32_t first = s->slots.count;
    for (uint32_t i = 0; i < of->field_count; i++)
        operand(s);
    emit(s, (instruction){NEW, d, .number = (int32_t)of->number});
    for (uint32_t i = 0; i < of->field_count; i++)
        emit(s, (instruction){SET_FIELD, d, d, first + i, .number = (int32_t)i});
    require(accept(")"), "expected )");
}

static void read_definition(scope *s, uint32_t d)
{
    emit(s, (instruction){DEFINE, d, .defined = read_method()});
}

static void read_operation(scope *s, uint32_t d)
{
    static const char *const operators[] = {[ADD] = "+", "-", "*", "<"};
    int32_t found = find(operators + ADD, LESS + 1 - ADD, in.word);
    instruction ins = {.op = SEND, .d = d};
    if (accept("set")) {
        access(s, d, true);
    } else if (accept("print")) {
        expression(s, d);
        emit(s, (instruction){PRINT, d, .a = d});
    } else if (accept("throw")) {
        emit(s, (instruction){THROW, .a = operand(s)});
    } else {
        if (found >= 0)
            ins.op = (advance(), (opcode)(ADD + found));
        else
            ins.number = (int32_t)known(&in.selectors);
        ins.a = accept("self") ? 0 : operand(s);
        ins.b = *in.word == ')' ? ins.a : operand(s);
        emit(s, ins);
    }
    require(accept(")"), "expected )");
}

static void form(scope *s, uint32_t d)
{
    static const char *const words[] = {"do", "if", "while", "try", "let", "new", "method"};
    static void (*const readers[])(scope *, uint32_t) = {
        sequence, read_if, read_while, read_try, read_let, read_new, read_definition};
    uint32_t in_use = s->slots.count;
    int32_t found = find(words, sizeof words / sizeof *words, in.word);
    require(++in.depth < DEEPEST, "nested too deep");
    if (found >= 0)
        advance();
    (found >= 0 ? readers[found] : read_operation)(s, d);
    in.depth--;
    s->slots.count = in_use;
}

static void expression(scope *s, uint32_t d)
{
    if (accept("(")) {
        form(s, d);
    } else if (isdigit((uint8_t)*in.word)) {
        char *end;
        long long number = strtoll(in.word, &end, 10);
        require(!*end && number <= INT32_MAX, "expected a number below 2^31");
        advance();
        emit(s, (instruction){CONSTANT, d, .number = (int32_t)number});
    } else {
        access(s, d, false);
    }
}

/* ---- Declarations ---- */

static void read_interface(void)
{
    uint32_t interface = add_name(&in.interfaces, name());
    for (uint32_t place = 0; !accept(")"); place++)
        world.selectors[add_name(&in.selectors, name())] =
            (selector){interface, place, weft_assumption_new(world.engine)};
}

static void add_interface(class *made, uint32_t interface)
{
    require(!(made->interfaces >> interface & 1), "the class has that interface already");
    made->interfaces |= 1U << interface;
    made->first_entry[interface] = made->entry_count;
    for (uint32_t i = 0; i < in.selectors.count; i++)
        made->entry_count += world.selectors[i].interface == interface;
}

/* Methods are given to classes as the program runs, so a new one inherits none. */
static void read_class(void)
{
    const char *title = name();
    class made = {0};
    if (!accept("(")) {
        made = *world.classes[known(&in.classes)];
        require(accept("("), "expected (");
    }
    made.number = add_name(&in.classes, title);
    made.ancestors |= 1U << made.number;
    while (!accept(")"))
        add_interface(&made, known(&in.interfaces));
    while (!accept(")")) {
        require(made.field_count < FIELD_LIMIT, "too many fields");
        made.fields[made.field_count++] = name();
    }

    class *kept = malloc(sizeof made + made.entry_count * sizeof *made.table);
    require(kept, "out of memory");
    *kept = made;
    for (uint32_t i = 0; i < NAME_LIMIT; i++)
        kept->methods[i] = world.missing;
    for (uint32_t i = 0; i < made.entry_count; i++)
        kept->table[i] = weft_function_address(world.missing->function);
    world.classes[world.class_count++] = kept;
}

method *read_program(char *text)
{
    in.next = text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    advance();
    scope s = open_method(NULL, 0, "missing", "");
    emit(&s, (instruction){CONSTANT, 1, .number = (int32_t)((int64_t)NOT_UNDERSTOOD >> 1)});
    emit(&s, (instruction){THROW, .a = 1});
    world.missing = s.method;

    s = open_method(NULL, 0, "main", "");
    while (*in.word) {
        require(accept("("), "expected (");
        if (accept("interface"))
            read_interface();
        else if (accept("class"))
            read_class();
        else
            form(&s, 1);
    }
    emit(&s, (instruction){RETURN, .a = 1});
    return s.method;
}
