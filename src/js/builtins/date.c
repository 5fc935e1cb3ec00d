/* Date. */
#include "js/builtins/date.h"

#include "js/text/calendar.h"

#include <math.h>
#include <time.h>

const js_class js_date_class = {.name = "Date", .size = sizeof(js_date)};

/* A variant is a date_field, plus these. */
enum { FIELD_MASK = 0xf, IN_UTC = 0x10, SHORT_YEAR = 0x20 };
enum { BASE_OF_SHORT_YEARS = 1900, LAST_SHORT_YEAR = 99, NANOSECONDS_PER_MILLISECOND = 1000000 };

static zone_cache *zones(const js_vm *vm)
{
    return js_library(vm)->zones;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    int64_t milliseconds =
        time.tv_sec * MILLISECONDS_PER_SECOND + time.tv_nsec / NANOSECONDS_PER_MILLISECOND;
    return (double)milliseconds;
}

static js_value format(js_vm *vm, double time, date_format form)
{
    char text[DATE_TEXT_SIZE] = "Invalid Date";
    if (!isnan(time))
        time_format(time, form, text);
    else if (form == FORMAT_ISO)
        js_throw_range_error(vm, "an invalid date has no ISO form");
    return js_text_value(vm, text);
}

js_string *js_date_to_iso(js_vm *vm, double time)
{
    return js_as_string(format(vm, time, isnan(time) ? FORMAT_WHOLE : FORMAT_ISO));
}

static double widen_year(double year)
{
    return trunc(year) >= 0 && trunc(year) <= LAST_SHORT_YEAR ? trunc(year) + BASE_OF_SHORT_YEARS
                                                              : year;
}

static double time_from_arguments(js_vm *vm, const js_arguments *arguments)
{
    double fields[DATE_FIELD_COUNT] = {[DATE_YEAR] = NAN, [DATE_DAY] = 1};
    for (uint32_t i = 0; i < arguments->count && i <= DATE_MILLISECOND; i++)
        fields[i] = js_number_argument(vm, arguments, i);
    fields[DATE_YEAR] = widen_year(fields[DATE_YEAR]);
    return time_from_fields(fields);
}

static double time_from_value(js_vm *vm, js_value value)
{
    if (js_has_class(value, &js_date_class))
        return ((js_date *)js_as_object(value))->time;
    js_value primitive = js_to_primitive(vm, value, JS_HINT_DEFAULT);
    return js_is_string(primitive) ? time_parse(js_span(js_to_string(vm, primitive)))
                                   : js_to_number(vm, primitive);
}

static js_value date_construct(js_vm *vm, const js_arguments *arguments)
{
    if (!arguments->new_target)
        return format(vm, now(), FORMAT_WHOLE);
    double time = arguments->count == 0 ? now()
                  : arguments->count == 1
                      ? time_from_value(vm, arguments->values[0])
                      : time_from_local(zones(vm), time_from_arguments(vm, arguments));
    js_object *date =
        js_instance_new(vm, &js_date_class, js_new_prototype(vm, arguments, JS_DATE_PROTOTYPE));
    ((js_date *)date)->time = time_clip(time);
    return js_object_value(date);
}

static js_value date_now(js_vm *vm, const js_arguments *arguments)
{
    (void)vm;
    (void)arguments;
    return js_number(now());
}

static js_value date_parse(js_vm *vm, const js_arguments *arguments)
{
    return js_number(time_parse(js_span(js_string_argument(vm, arguments, 0))));
}

static js_value date_utc(js_vm *vm, const js_arguments *arguments)
{
    return js_number(time_clip(time_from_arguments(vm, arguments)));
}

static js_date *this_date(js_vm *vm, const js_arguments *arguments)
{
    return (js_date *)js_this_instance(vm, arguments, &js_date_class);
}

static js_value date_get_time(js_vm *vm, const js_arguments *arguments)
{
    return js_number(this_date(vm, arguments)->time);
}

static js_value date_set_time(js_vm *vm, const js_arguments *arguments)
{
    js_date *date = this_date(vm, arguments);
    date->time = time_clip(js_number_argument(vm, arguments, 0));
    return js_number(date->time);
}

static js_value date_get_timezone_offset(js_vm *vm, const js_arguments *arguments)
{
    double time = this_date(vm, arguments)->time;
    return js_number(
        isnan(time) ? time : (0 - cached_zone_offset(zones(vm), time)) / MILLISECONDS_PER_MINUTE);
}

/* Scripts ask one date for several fields in a row. */
static const double *split_time(js_vm *vm, double time, int32_t variant)
{
    js_split_time *latest = &js_library(vm)->latest_split;
    bool is_utc = variant & IN_UTC;
    if (latest->time != time || latest->is_utc != is_utc) {
        latest->time = time;
        latest->is_utc = is_utc;
        time_to_fields(is_utc ? time : time + cached_zone_offset(zones(vm), time), latest->fields);
    }
    return latest->fields;
}

static js_value date_get_field(js_vm *vm, const js_arguments *arguments)
{
    double time = this_date(vm, arguments)->time;
    if (isnan(time))
        return js_double(time);
    const double *fields = split_time(vm, time, arguments->variant);
    return js_number(fields[arguments->variant & FIELD_MASK] -
                     (arguments->variant & SHORT_YEAR ? BASE_OF_SHORT_YEARS : 0));
}

/* Sets a field, and those after it that the setter's length allows. */
static js_value date_set_fields(js_vm *vm, const js_arguments *arguments)
{
    js_date *date = this_date(vm, arguments);
    uint32_t first = arguments->variant & FIELD_MASK;
    bool was_valid = !isnan(date->time);
    double fields[DATE_FIELD_COUNT] = {[DATE_DAY] = 1};
    if (was_valid)
        memcpy(fields, split_time(vm, date->time, arguments->variant), sizeof fields);
    for (uint32_t i = 0; i == 0 || i < MIN(arguments->count, arguments->callee->length); i++)
        fields[first + i] = js_number_argument(vm, arguments, i);
    if (!was_valid && first != DATE_YEAR)
        return js_double(NAN);
    if (arguments->variant & SHORT_YEAR)
        fields[DATE_YEAR] = widen_year(fields[DATE_YEAR]);
    double time = time_from_fields(fields);
    date->time = time_clip(arguments->variant & IN_UTC ? time : time_from_local(zones(vm), time));
    return js_number(date->time);
}

static js_value date_format_as(js_vm *vm, const js_arguments *arguments)
{
    return format(vm, this_date(vm, arguments)->time, (date_format)arguments->variant);
}

static js_value date_to_json(js_vm *vm, const js_arguments *arguments)
{
    js_value object = js_object_value(js_to_object(vm, arguments->this_value));
    js_value time = js_to_primitive(vm, object, JS_HINT_NUMBER);
    if (js_is_number(time) && !isfinite(js_as_number(time)))
        return JS_NULL;
    return js_invoke(vm, object, vm->names.toISOString);
}

static bool spells(js_vm *vm, js_value value, js_key name)
{
    return js_strictly_equal(vm, value, js_key_to_value(vm, name));
}

static js_value date_to_primitive(js_vm *vm, const js_arguments *arguments)
{
    js_object *object = js_this_object(vm, arguments);
    js_value hint = js_argument(arguments, 0);
    if (spells(vm, hint, vm->names.number))
        return js_ordinary_to_primitive(vm, object, JS_HINT_NUMBER);
    if (!spells(vm, hint, vm->names.string) && !spells(vm, hint, vm->names.default_))
        js_throw_type_error(vm, "%s is not a hint for a conversion", js_describe(vm, hint));
    return js_ordinary_to_primitive(vm, object, JS_HINT_STRING);
}

static const js_native_entry functions[] = {
    METHOD("now", date_now, 0),
    METHOD("parse", date_parse, 1),
    METHOD("UTC", date_utc, 7),
};

#define FIELD_METHODS(name, field, length)                           \
    VARIANT("get" name, date_get_field, 0, field),                   \
        VARIANT("getUTC" name, date_get_field, 0, (field) | IN_UTC), \
        VARIANT("set" name, date_set_fields, length, field),         \
        VARIANT("setUTC" name, date_set_fields, length, (field) | IN_UTC)

static const js_native_entry methods[] = {
    FIELD_METHODS("FullYear", DATE_YEAR, 3),
    FIELD_METHODS("Month", DATE_MONTH, 2),
    FIELD_METHODS("Date", DATE_DAY, 1),
    FIELD_METHODS("Hours", DATE_HOUR, 4),
    FIELD_METHODS("Minutes", DATE_MINUTE, 3),
    FIELD_METHODS("Seconds", DATE_SECOND, 2),
    FIELD_METHODS("Milliseconds", DATE_MILLISECOND, 1),
    VARIANT("getDay", date_get_field, 0, DATE_WEEKDAY),
    VARIANT("getUTCDay", date_get_field, 0, DATE_WEEKDAY | IN_UTC),
    VARIANT("getYear", date_get_field, 0, DATE_YEAR | SHORT_YEAR),
    VARIANT("setYear", date_set_fields, 1, DATE_YEAR | SHORT_YEAR),
    METHOD("getTime", date_get_time, 0),
    METHOD("setTime", date_set_time, 1),
    METHOD("getTimezoneOffset", date_get_timezone_offset, 0),
    VARIANT("toDateString", date_format_as, 0, FORMAT_DATE),
    VARIANT("toISOString", date_format_as, 0, FORMAT_ISO),
    METHOD("toJSON", date_to_json, 1),
    VARIANT("toLocaleDateString", date_format_as, 0, FORMAT_LOCALE_DATE),
    VARIANT("toLocaleString", date_format_as, 0, FORMAT_LOCALE_WHOLE),
    VARIANT("toLocaleTimeString", date_format_as, 0, FORMAT_LOCALE_TIME),
    VARIANT("toString", date_format_as, 0, FORMAT_WHOLE),
    VARIANT("toTimeString", date_format_as, 0, FORMAT_TIME),
    VARIANT("toUTCString", date_format_as, 0, FORMAT_UTC),
    METHOD("valueOf", date_get_time, 0),
    METHOD("[Symbol.toPrimitive]", date_to_primitive, 1),
};

void js_install_date(js_vm *vm)
{
    JS_STORE(vm, js_library(vm)->zones, js_allocate_bytes(vm, sizeof(zone_cache)));
    js_object *prototype = js_new_intrinsic(vm, JS_DATE_PROTOTYPE);
    js_object *constructor = js_define_constructor(vm, "Date", date_construct, 7, 0, prototype);
    js_library(vm)->latest_split.time = NAN;
    DEFINE_NATIVES(vm, constructor, functions);
    DEFINE_NATIVES(vm, prototype, methods);
    js_define_alias(vm, prototype, js_key_from_text(vm, "toGMTString"), "toUTCString");
    js_key key = vm->symbols.toPrimitive;
    js_define(vm, prototype, key, js_get(vm, prototype, key), JS_CONFIGURABLE);
}
