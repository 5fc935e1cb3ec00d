/* What the command gives to a script. */
#pragma once

#include "cli/options.h"
#include "weft/js.h"

/* js_test262.c */
weft_error *define_test262(weft_js *js);
