/* Between time values and the fields of a date. Days are counted as in Howard Hinnant's
 * "chrono-Compatible Low-Level Date Algorithms": in eras of 400 years that begin with March. */
#include "js/text/calendar.h"

#include <math.h>
#include <time.h>

enum {
    MILLISECONDS_PER_HOUR = MINUTES_PER_HOUR * MILLISECONDS_PER_MINUTE,
    MILLISECONDS_PER_DAY = 24 * MILLISECONDS_PER_HOUR,
    YEARS_PER_ERA = 400,
    DAYS_PER_ERA = 146097,
    DAYS_BEFORE_1970 = 719468, /* from 1 March of the year 0 */
    MARCH = 2,
    THURSDAY = 4,
    MAX_YEAR = 1000000, /* far beyond any valid time */
};

static const double max_time = 8.64e15;

static int64_t floor_divide(int64_t dividend, int64_t divisor)
{
    return dividend / divisor - (dividend % divisor < 0);
}

static int64_t days_before_year_of_era(int64_t year)
{
    return 365 * year + year / 4 - year / 100;
}

static int64_t days_from_march(int64_t months)
{
    return (153 * months + 2) / 5;
}

static int64_t first_day_of_month(int64_t months_since_year_zero)
{
    int64_t months = months_since_year_zero - MARCH;
    int64_t year = floor_divide(months, MONTHS_PER_YEAR);
    int64_t era = floor_divide(year, YEARS_PER_ERA);
    return era * DAYS_PER_ERA + days_before_year_of_era(year - era * YEARS_PER_ERA) +
           days_from_march(months - year * MONTHS_PER_YEAR) - DAYS_BEFORE_1970;
}

double time_from_fields(const double fields[DATE_FIELD_COUNT])
{
    double months = trunc(fields[DATE_YEAR]) * MONTHS_PER_YEAR + trunc(fields[DATE_MONTH]);
    if (!(fabs(months) <= MAX_YEAR * MONTHS_PER_YEAR))
        return NAN;
    double day = (double)first_day_of_month((int64_t)months) + trunc(fields[DATE_DAY]) - 1;
    double within_day = trunc(fields[DATE_HOUR]) * MILLISECONDS_PER_HOUR +
                        trunc(fields[DATE_MINUTE]) * MILLISECONDS_PER_MINUTE +
                        trunc(fields[DATE_SECOND]) * MILLISECONDS_PER_SECOND +
                        trunc(fields[DATE_MILLISECOND]);
    double time = day * MILLISECONDS_PER_DAY + within_day;
    return isfinite(time) ? time : NAN;
}

void time_to_fields(double time, double fields[DATE_FIELD_COUNT])
{
    int64_t day = floor_divide((int64_t)time, MILLISECONDS_PER_DAY);
    int64_t era = floor_divide(day + DAYS_BEFORE_1970, DAYS_PER_ERA);
    uint32_t day_of_era = (uint32_t)(day + DAYS_BEFORE_1970 - era * DAYS_PER_ERA);
    uint32_t year_of_era =
        (day_of_era - day_of_era / 1460 + day_of_era / 36524 - day_of_era / 146096) / 365;
    uint32_t day_of_year = day_of_era - (uint32_t)days_before_year_of_era(year_of_era);
    uint32_t months = (5 * day_of_year + 2) / 153;
    uint32_t within_day = (uint32_t)((int64_t)time - day * MILLISECONDS_PER_DAY);
    const int64_t integers[DATE_FIELD_COUNT] = {
        [DATE_YEAR] = era * YEARS_PER_ERA + year_of_era + (months + MARCH) / MONTHS_PER_YEAR,
        [DATE_MONTH] = (months + MARCH) % MONTHS_PER_YEAR,
        [DATE_DAY] = day_of_year - days_from_march(months) + 1,
        [DATE_HOUR] = within_day / MILLISECONDS_PER_HOUR,
        [DATE_MINUTE] = within_day % MILLISECONDS_PER_HOUR / MILLISECONDS_PER_MINUTE,
        [DATE_SECOND] = within_day % MILLISECONDS_PER_MINUTE / MILLISECONDS_PER_SECOND,
        [DATE_MILLISECOND] = within_day % MILLISECONDS_PER_SECOND,
        [DATE_WEEKDAY] = day + THURSDAY - 7 * floor_divide(day + THURSDAY, 7),
    };
    for (uint32_t i = 0; i < DATE_FIELD_COUNT; i++)
        fields[i] = (double)integers[i];
}

double time_clip(double time)
{
    return fabs(time) <= max_time ? trunc(time) + 0.0 : NAN;
}

double time_zone_offset(double time, const char **name)
{
    time_t seconds = floor_divide((int64_t)time, MILLISECONDS_PER_SECOND);
    struct tm local = {.tm_zone = "UTC"};
    localtime_r(&seconds, &local);
    if (name)
        *name = local.tm_zone;
    return (double)local.tm_gmtoff * MILLISECONDS_PER_SECOND;
}

/* No zone changes its offset and then changes it back within one period. */
double cached_zone_offset(zone_cache *cache, double time)
{
    enum { PERIOD = 1 << 30, FIRST_NUMBER = 1 << 24, CHANGES = INT32_MIN };
    if (!cache)
        return time_zone_offset(time, NULL);
    int64_t count = floor_divide((int64_t)time, PERIOD);
    uint32_t number = (uint32_t)(count + FIRST_NUMBER);
    struct zone_period *period = &cache->periods[number % ZONE_PERIODS];
    if (period->number != number) {
        double offset = time_zone_offset((double)(count * PERIOD), NULL);
        bool stays = time_zone_offset((double)((count + 1) * PERIOD), NULL) == offset;
        *period = (struct zone_period){number, stays ? (int32_t)offset : CHANGES};
    }
    return period->offset == CHANGES ? time_zone_offset(time, NULL) : period->offset;
}

double time_from_local(zone_cache *cache, double local)
{
    if (!(fabs(local) <= max_time + MILLISECONDS_PER_DAY))
        return NAN;
    double before = cached_zone_offset(cache, local - MILLISECONDS_PER_DAY);
    double found = cached_zone_offset(cache, local - before);
    bool has_changed = found != before && cached_zone_offset(cache, local - found) == found;
    return local - (has_changed ? found : before);
}
