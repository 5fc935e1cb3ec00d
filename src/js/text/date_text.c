/* Dates as text, written and read. */
#include "js/text/calendar.h"
#include "os/locale.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { NAME_LENGTH = 3, NOON = 12, LAST_PLAIN_YEAR = 9999, PART_SIZE = DATE_TEXT_SIZE / 2 - 2 };

static const char weekdays[][NAME_LENGTH + 1] = {"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};
static const char months[][NAME_LENGTH + 1] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                               "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};

static void format_day(const int *f, date_format format, char text[PART_SIZE])
{
    int year = f[DATE_YEAR];
    const char *weekday = weekdays[f[DATE_WEEKDAY]];
    const char *month = months[f[DATE_MONTH]];
    if (format >= FORMAT_LOCALE_WHOLE)
        snprintf(text, PART_SIZE, "%d/%d/%d", f[DATE_MONTH] + 1, f[DATE_DAY], year);
    else if (format == FORMAT_UTC)
        snprintf(text, PART_SIZE, "%.3s, %02d %.3s %.4d", weekday, f[DATE_DAY], month, year);
    else
        snprintf(text, PART_SIZE, "%.3s %.3s %02d %.4d", weekday, month, f[DATE_DAY], year);
}

static void format_clock(const int *f, date_format format, int offset, const char *zone,
                         char text[PART_SIZE])
{
    int hour = f[DATE_HOUR];
    int minute = f[DATE_MINUTE];
    int second = f[DATE_SECOND];
    if (format >= FORMAT_LOCALE_WHOLE)
        snprintf(text, PART_SIZE, "%d:%02d:%02d %s", (hour + NOON - 1) % NOON + 1, minute, second,
                 hour < NOON ? "AM" : "PM");
    else if (format == FORMAT_UTC)
        snprintf(text, PART_SIZE, "%02d:%02d:%02d GMT", hour, minute, second);
    else
        snprintf(text, PART_SIZE, "%02d:%02d:%02d GMT%c%02d%02d (%.26s)", hour, minute, second,
                 offset < 0 ? '-' : '+', abs(offset) / MINUTES_PER_HOUR,
                 abs(offset) % MINUTES_PER_HOUR,
                 strcmp(zone, "UTC") == 0 ? "Coordinated Universal Time" : zone);
}

static void format_iso(const int *f, char *text)
{
    bool is_plain = f[DATE_YEAR] >= 0 && f[DATE_YEAR] <= LAST_PLAIN_YEAR;
    const int widths[] = {is_plain ? 4 : 6, 2, 2, 2, 2, 2, 3};
    if (!is_plain)
        *text++ = f[DATE_YEAR] < 0 ? '-' : '+';
    for (uint32_t field = DATE_YEAR; field <= DATE_MILLISECOND; field++) {
        int value = abs(f[field]) + (field == DATE_MONTH);
        for (int digit = widths[field]; digit-- > 0; value /= 10)
            text[digit] = (char)('0' + value % 10);
        text += widths[field];
        *text++ = "--T::.Z"[field];
    }
    *text = '\0';
}

void time_format(double time, date_format format, char text[DATE_TEXT_SIZE])
{
    const char *zone = "UTC";
    double offset =
        format == FORMAT_UTC || format == FORMAT_ISO ? 0 : time_zone_offset(time, &zone);
    double fields[DATE_FIELD_COUNT];
    time_to_fields(time + offset, fields);
    int integers[DATE_FIELD_COUNT];
    for (uint32_t i = 0; i < DATE_FIELD_COUNT; i++)
        integers[i] = (int)fields[i];
    if (format == FORMAT_ISO) {
        format_iso(integers, text);
        return;
    }

    char day[PART_SIZE] = "";
    char clock[PART_SIZE] = "";
    if (format != FORMAT_TIME && format != FORMAT_LOCALE_TIME)
        format_day(integers, format, day);
    if (format != FORMAT_DATE && format != FORMAT_LOCALE_DATE)
        format_clock(integers, format, (int)(offset / MILLISECONDS_PER_MINUTE), zone, clock);
    const char *between = format == FORMAT_LOCALE_WHOLE ? ", " : " ";
    snprintf(text, DATE_TEXT_SIZE, "%s%s%s", day, day[0] && clock[0] ? between : "", clock);
}

typedef struct reader {
    text_span text;
    uint32_t at;
    double fields[DATE_FIELD_COUNT];
    double offset; /* in minutes; NaN for local time */
    bool has_clock;
    bool has_month_name;
    double numbers[3]; /* of the day, in the order of the text */
    uint32_t number_count;
} reader;

static uint32_t peek(const reader *r)
{
    return r->at < r->text.length ? span_at(r->text, r->at) : 0;
}

static bool take(reader *r, uint32_t unit)
{
    bool is_there = peek(r) == unit;
    r->at += is_there;
    return is_there;
}

static bool at_digit(const reader *r)
{
    return peek(r) - '0' < 10;
}

static bool at_letter(const reader *r)
{
    return (peek(r) | ('a' - 'A')) - 'a' < 26;
}

/* NaN unless it has `length` digits, or with 0, any. */
static double read_number(reader *r, uint32_t length)
{
    uint32_t start = r->at;
    double number = 0;
    for (; at_digit(r) && (length == 0 || r->at < start + length); r->at++)
        number = number * 10 + (peek(r) - '0');
    return r->at - start >= MAX(length, 1) ? number : NAN;
}

/* 1, -1, or 0 if there is none. */
static int read_sign(reader *r)
{
    return take(r, '+') ? 1 : take(r, '-') ? -1 : 0;
}

/* What follows the hour and its colon. */
static void read_clock(reader *r, double hour, uint32_t digits)
{
    r->has_clock = true;
    r->fields[DATE_HOUR] = hour;
    r->fields[DATE_MINUTE] = read_number(r, digits);
    if (!take(r, ':'))
        return;
    r->fields[DATE_SECOND] = read_number(r, digits);
    if (!take(r, '.'))
        return;
    r->fields[DATE_MILLISECOND] = at_digit(r) ? 0 : NAN;
    for (uint32_t unit = 100; at_digit(r); unit /= 10)
        r->fields[DATE_MILLISECOND] += read_number(r, 1) * unit;
}

/* `5`, `05:30` or `0530`, in minutes. */
static double read_offset(reader *r)
{
    uint32_t start = r->at;
    double number = read_number(r, 0);
    double hours = r->at - start > 2 ? floor(number / 100) : number;
    double minutes = r->at - start > 2 ? fmod(number, 100) : take(r, ':') ? read_number(r, 2) : 0;
    if (!(hours < 2 * NOON && minutes < MINUTES_PER_HOUR))
        r->fields[DATE_HOUR] = NAN;
    return hours * MINUTES_PER_HOUR + minutes;
}

/* Says whether the text is in that format, even if it names no time. */
static bool read_iso(reader *r)
{
    int sign = read_sign(r);
    double year = read_number(r, sign ? 6 : 4);
    r->fields[DATE_YEAR] = sign >= 0 ? year : year > 0 ? -year : NAN;
    r->fields[DATE_MONTH] = take(r, '-') ? read_number(r, 2) - 1 : 0;
    r->fields[DATE_DAY] = take(r, '-') ? read_number(r, 2) : 1;
    if (isnan(year + r->fields[DATE_MONTH] + r->fields[DATE_DAY]))
        return false;
    if (!take(r, 'T') && !take(r, 't')) {
        r->offset = 0;
        return r->at == r->text.length;
    }
    double hour = read_number(r, 2);
    read_clock(r, take(r, ':') ? hour : NAN, 2);
    sign = read_sign(r);
    if (sign)
        r->offset = sign * read_offset(r);
    else if (take(r, 'Z') || take(r, 'z'))
        r->offset = 0;
    return r->at == r->text.length;
}

/* An unknown word, such as a weekday, may stand only before the numbers. */
static bool read_word(reader *r)
{
    static const struct {
        char name[NAME_LENGTH + 1];
        int8_t hours;
    } zones[] = {{"Z", 0},    {"UT", 0},   {"UTC", 0},  {"GMT", 0},  {"EDT", -4}, {"EST", -5},
                 {"CDT", -5}, {"CST", -6}, {"MDT", -6}, {"MST", -7}, {"PDT", -7}, {"PST", -8}};
    char word[NAME_LENGTH + 1] = "";
    for (uint32_t i = 0; at_letter(r); i++, r->at++) {
        if (i < NAME_LENGTH)
            word[i] = (char)peek(r);
    }
    for (uint32_t i = 0; i < COUNT_OF(months); i++) {
        if (strcasecmp_l(word, months[i], os_c_locale()) == 0) {
            r->fields[DATE_MONTH] = i;
            r->has_month_name = true;
            return true;
        }
    }
    for (uint32_t i = 0; i < COUNT_OF(zones); i++) {
        if (strcasecmp_l(word, zones[i].name, os_c_locale()) == 0) {
            r->offset = zones[i].hours * MINUTES_PER_HOUR;
            return true;
        }
    }
    bool is_afternoon = strcasecmp_l(word, "PM", os_c_locale()) == 0;
    if (!r->has_clock || (!is_afternoon && strcasecmp_l(word, "AM", os_c_locale()) != 0))
        return r->number_count == 0;
    double hour = r->fields[DATE_HOUR];
    r->fields[DATE_HOUR] = fmod(hour, NOON) + is_afternoon * NOON;
    return hour <= NOON;
}

static bool add_number(reader *r, double number)
{
    if (r->number_count == COUNT_OF(r->numbers))
        return false;
    r->numbers[r->number_count++] = number;
    return true;
}

static bool read_part(reader *r)
{
    if (at_letter(r))
        return read_word(r);
    if (at_digit(r)) {
        double number = read_number(r, 0);
        if (r->has_clock || !take(r, ':'))
            return add_number(r, number);
        read_clock(r, number, 0);
        return true;
    }
    if (take(r, '(')) {
        while (r->at < r->text.length && !take(r, ')'))
            r->at++;
        return true;
    }
    bool follows_space = r->at > 0 && span_at(r->text, r->at - 1) == ' ';
    int sign = read_sign(r);
    if (sign && (r->has_clock || r->offset == 0))
        r->offset = sign * read_offset(r);
    else if (sign < 0 && follows_space && r->has_month_name && at_digit(r))
        return add_number(r, -read_number(r, 0));
    else if (!sign)
        r->at++;
    return true;
}

/* A year comes last unless the first number can be nothing else, and a month before its day. */
static bool assign_numbers(reader *r)
{
    enum { MAX_DAY = 31, FIRST_OF_LAST_CENTURY = 50, CENTURY = 100 };
    uint32_t count = r->number_count;
    if (count == 0 || count + r->has_month_name > COUNT_OF(r->numbers))
        return false;
    bool year_is_first = r->numbers[0] > MAX_DAY;
    if (!year_is_first && count + r->has_month_name < COUNT_OF(r->numbers))
        return false;
    double year = r->numbers[year_is_first ? 0 : --count];
    if (year >= 0 && year < CENTURY)
        year += year < FIRST_OF_LAST_CENTURY ? 2000 : 1900;
    uint32_t next = year_is_first;
    r->fields[DATE_YEAR] = year;
    if (!r->has_month_name)
        r->fields[DATE_MONTH] = next < count ? r->numbers[next++] - 1 : 0;
    r->fields[DATE_DAY] = next < count ? r->numbers[next] : 1;
    return true;
}

static bool fields_are_in_range(const double fields[DATE_FIELD_COUNT])
{
    double past_hour = fields[DATE_MINUTE] + fields[DATE_SECOND] + fields[DATE_MILLISECOND];
    return fields[DATE_MONTH] >= 0 && fields[DATE_MONTH] < MONTHS_PER_YEAR &&
           fields[DATE_DAY] >= 1 && fields[DATE_DAY] <= 31 &&
           fields[DATE_HOUR] + (past_hour > 0) <= 2 * NOON && fields[DATE_MINUTE] < 60 &&
           fields[DATE_SECOND] < 60;
}

double time_parse(text_span text)
{
    reader r = {.text = text, .offset = NAN};
    if (!read_iso(&r)) {
        r = (reader){.text = text, .offset = NAN};
        while (r.at < text.length) {
            if (!read_part(&r))
                return NAN;
        }
        if (!assign_numbers(&r))
            return NAN;
    }
    if (!fields_are_in_range(r.fields))
        return NAN;
    double time = time_from_fields(r.fields);
    return time_clip(isnan(r.offset) ? time_from_local(NULL, time)
                                     : time - r.offset * MILLISECONDS_PER_MINUTE);
}
