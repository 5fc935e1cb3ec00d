/* The class of Date objects. */
#pragma once

#include "js/builtins/builtins.h"

extern const js_class js_date_class;
