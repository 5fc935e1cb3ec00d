/* Objects: a small language with classes, interfaces and methods that can be replaced.
 * docs/tutorial.md walks through it.
 *
 *   read.c       turns the source into instructions for a register machine
 *   compile.c    builds them for weft, guessing as it goes
 *   interpret.c  finishes a method when a guess was wrong
 *   heap.c       allocates, and moves what lives */
#pragma once

#include <weft/speculate.h>

enum { NAME_LIMIT = 32, FIELD_LIMIT = 8, SLOT_LIMIT = 16, CODE_LIMIT = 256, SEEN_LIMIT = 4 };

/* An integer has its lowest bit set. Any other value is the address of an object. */
typedef uint64_t value;
#define INTEGER(number) ((value)(number) << 1 | 1)

#define NOT_AN_INTEGER INTEGER(-1) /* what the language itself throws */
#define NOT_UNDERSTOOD INTEGER(-2)

typedef struct method method;

/* A class's table has its parent's entries, and then those of each interface that it adds. */
typedef struct class
{
    uint32_t ancestors; /* sets, by number; these include the class itself */
    uint32_t interfaces;
    uint32_t number;
    uint32_t field_count;
    const char *fields[FIELD_LIMIT];
    uint32_t first_entry[NAME_LIMIT];  /* by interface */
    const method *methods[NAME_LIMIT]; /* by selector */
    uint32_t entry_count;
    uint64_t table[]; /* the addresses of the methods */
} class;

typedef struct object {
    const class *class; /* NULL once it has moved, and then the first field says where */
    value fields[];
} object;

typedef struct selector {
    uint32_t interface;
    uint32_t place;              /* in that */
    weft_assumption *is_settled; /* no class has been given another method for it */
} selector;

/* Instructions work on the slots of a frame. Slot 0 is `self`, and slot 1 the argument. */
typedef enum opcode {
    CONSTANT, /* d = the integer `number` */
    MOVE,     /* d = a */
    ADD,      /* d = a + b, and likewise: */
    SUBTRACT,
    MULTIPLY,
    LESS,
    NEW,         /* d = an object of class `number` */
    GET_FIELD,   /* d = field `number` of a */
    SET_FIELD,   /* field `number` of a = b */
    SEND,        /* d = selector `number` sent to a, with b */
    DEFINE,      /* gives its class `defined` as a method */
    PRINT,       /* a */
    THROW,       /* a */
    CATCH,       /* d = the exception */
    JUMP,        /* to `number` */
    JUMP_UNLESS, /* the same, if a is 0 */
    RETURN,      /* a */
} opcode;

typedef struct instruction {
    opcode op;
    uint32_t d, a, b;
    int32_t number;
    uint32_t handler; /* the `catch` for what it throws, or 0 */
    bool is_label;
    const method *defined;
    const class *seen[SEEN_LIMIT]; /* the first few that a `send` has met */
} instruction;

struct method {
    const class *class; /* NULL for the main program */
    uint32_t selector;
    instruction code[CODE_LIMIT];
    uint32_t length;
    uint32_t slot_count;
    weft_function *function;
    method *next;
};

/* The slots of a method that the interpreter runs. */
typedef struct frame {
    value slots[SLOT_LIMIT];
    struct frame *outer;
} frame;

typedef struct program {
    weft_engine *engine;
    class *classes[NAME_LIMIT];
    uint32_t class_count;
    selector selectors[NAME_LIMIT];
    method *methods; /* all that the source has */
    method *missing; /* fills the tables until there is a better one */
    frame *frames;
    bool collects_always;
} program;

extern program world;

/* read.c: returns the main program, or exits. */
method *read_program(char *text);

/* compile.c */
void declare_method(method *declared, const char *name);

/* interpret.c. Compiled code calls these, and the first may throw. */
value calculate(uint32_t op, value a, value b);
uint64_t look_up(const method *sender, instruction *send, value receiver);
void define(const method *defined);
void print(value shown);
void finish_frames(const weft_frame *frames, uint32_t count, void *context, weft_datum *results);

static inline uint32_t entry_of(const class *owner, uint32_t number)
{
    return owner->first_entry[world.selectors[number].interface] + world.selectors[number].place;
}

/* heap.c */
value allocate(const class *of);
