/* What a command is. Each is defined in a file of its own and listed in main.c. */
#pragma once

#include "cli/options.h"
#include "weft/weft.h"

typedef enum operand_shape {
    ONE_FILE,
    MANY_FILES,
    FILE_AND_ARGUMENTS, /* options end at FILE; what follows is the program's */
    FILE_AND_OPERANDS,  /* options may stand anywhere */
} operand_shape;

typedef struct command {
    const char *name;
    const char *synopsis; /* what follows the name */
    const char *summary;
    const char *example;
    const char *remarks; /* a paragraph for the end of its help, or NULL */
    operand_shape operands;
    int (*perform)(const command_line *line); /* returns the exit status */
    const struct command *lender;             /* whose options it takes too, or NULL */

    /* For a command that watches the compiler; either may be NULL. The first comes before the
     * engine has any function, and the second before it loses any. */
    void (*meet_engine)(weft_engine *engine);
    void (*leave_engine)(weft_engine *engine);
} command;

extern const command run_command;
extern const command compile_command;
extern const command check_command;
extern const command wast_command;
extern const command opt_command;
extern const command explain_command;
extern const command asm_command;
extern const command dis_command;
extern const command fuzz_command;
extern const command reduce_command;
