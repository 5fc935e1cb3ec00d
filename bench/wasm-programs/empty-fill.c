/* usage: empty-fill [touched]. Fills no bytes many times, on a page that has never been written, or
 * with an argument on one that has. */
#include <string.h>

static char pages[1 << 20];
static volatile unsigned none;

int main(int argc, char **argv)
{
    char *volatile at = pages + sizeof pages / 2;
    if (argc > 1)
        *at = 1;
    for (int i = 0; i < 10000000; i++)
        memset(at, i, none);
}
