/* The least that a program does, which leaves an engine's start-up to be measured. */
#include <stdio.h>

int main(void)
{
    printf("hello, %s %d\n", "world", 1);
}
