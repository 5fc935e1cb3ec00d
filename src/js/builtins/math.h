/* The functions of Math that differ from C's, for compiled code to call too. */
#pragma once

double js_math_round(double number);
