/* Writes 1 GiB to standard output, a megabyte at a time. */
#include <unistd.h>

static char piece[1 << 20];

int main(void)
{
    for (int i = 0; i < 1024; i++)
        if (write(STDOUT_FILENO, piece, sizeof piece) != sizeof piece)
            return 1;
}
