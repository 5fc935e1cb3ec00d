/* The kinds of file that weft reads. Each is defined under kinds/ and listed in kind.c. */
#pragma once

#include "cli/files.h"
#include "cli/options.h"
#include "inspect/source.h"

/* Does one command's work on one file. WEFT_EXIT carries a program's own status. */
typedef weft_error *kind_handler(const command_line *line, const input_file *input);

typedef enum kind_job {
    JOB_RUN,
    JOB_COMPILE,
    JOB_CHECK,
    JOB_OPT,
    JOB_DIS,
    JOB_VARY,
    JOB_COUNT
} kind_job;

typedef struct file_kind {
    const char *name;
    const char *extension;   /* in lower case, without the dot; its word in the table of options */
    const char *aliases;     /* other extensions, as a list of words; or NULL */
    bool is_text;            /* then a byte-order mark is skipped */
    position_unit positions; /* in which its front end tells the builder of places */
    bool (*has_magic)(const input_file *input); /* NULL for a kind without a magic number */
    kind_handler *jobs[JOB_COUNT];              /* NULL for a job that makes no sense */
} file_kind;

extern const file_kind wasm_kind;
extern const file_kind wat_kind;
extern const file_kind js_file_kind;
extern const file_kind ir_kind;
extern const file_kind spirv_binary_kind;
extern const file_kind spirv_text_kind;

/* Ends with NULL. */
extern const file_kind *const file_kinds[];

/* By its magic number, or else by its extension or --kind. NULL if nothing tells. */
const file_kind *input_kind(const command_line *line, const input_file *input);

/* Exits if writing to `output` would replace the input. */
void input_protect(const command_line *line, const input_file *input, const char *output);

/* Reads a file, tells its kind, and checks that the options suit that kind and spare the file. */
weft_error *input_open(const command_line *line, const char *path, input_file *input);

/* Has the file's kind do the job. */
weft_error *input_perform(const command_line *line, const input_file *input, kind_job job);

source_file input_source(arena *memory, const input_file *input);

/* As report_error, with the positions of a backtrace in the unit of the file's kind. */
int input_report(const input_file *input, weft_error *error);

/* Opens the file, has its kind do the job, reports any failure and returns the exit status. */
int kind_perform(const command_line *line, const char *path, kind_job job);
