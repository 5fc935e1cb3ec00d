/* The module "spectest", which the specification's scripts import from. */
#pragma once

#include "weft/wasm.h"

weft_error *define_spectest(weft_wasm_store *store);
