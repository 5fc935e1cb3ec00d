/* Time values: milliseconds since 1970 in the proleptic Gregorian calendar, or NaN. Local time is
 * that of the C library's time zone. */
#pragma once

#include "js/text/span.h"

typedef enum date_field {
    DATE_YEAR,
    DATE_MONTH, /* from 0 */
    DATE_DAY,   /* from 1 */
    DATE_HOUR,
    DATE_MINUTE,
    DATE_SECOND,
    DATE_MILLISECOND,
    DATE_WEEKDAY, /* 0 is Sunday */
    DATE_FIELD_COUNT,
} date_field;

enum {
    MILLISECONDS_PER_SECOND = 1000,
    MILLISECONDS_PER_MINUTE = 60 * 1000,
    MINUTES_PER_HOUR = 60,
    MONTHS_PER_YEAR = 12
};

/* MakeDate of MakeDay and MakeTime: a field may be out of its range. The weekday is not read. */
double time_from_fields(const double fields[DATE_FIELD_COUNT]);

/* `time` lies within a day of the valid range. */
void time_to_fields(double time, double fields[DATE_FIELD_COUNT]);

/* TimeClip. */
double time_clip(double time);

/* What is to be added to a valid time to get the local one. `name` may be NULL. */
double time_zone_offset(double time, const char **name);

enum { ZONE_PERIODS = 512 };

/* The offsets of periods of twelve days, since the C library is slow to tell. All zeros is empty.
 */
typedef struct zone_cache {
    struct zone_period {
        uint32_t number;
        int32_t offset;
    } periods[ZONE_PERIODS];
} zone_cache;

/* time_zone_offset. The cache may be NULL. */
double cached_zone_offset(zone_cache *cache, double time);

/* A local time that is repeated or skipped counts by the offset from before the change. */
double time_from_local(zone_cache *cache, double local);

typedef enum date_format {
    FORMAT_WHOLE,
    FORMAT_DATE,
    FORMAT_TIME,
    FORMAT_UTC,
    FORMAT_ISO,
    FORMAT_LOCALE_WHOLE, /* these three as in the United States */
    FORMAT_LOCALE_DATE,
    FORMAT_LOCALE_TIME,
} date_format;

enum { DATE_TEXT_SIZE = 128 };

/* Writes a valid time as a terminated string. */
void time_format(double time, date_format format, char text[DATE_TEXT_SIZE]);

/* Reads the ISO format, what time_format writes, and the like of `Dec 25, 1995 1:30 PM EST`. */
double time_parse(text_span text);
