/* usage: dispatch ROUNDS. Indirect calls to tiny functions, from sites that see one, two and four
 * targets, and from one whose only target gives way to another halfway. main is entered once and
 * stays in its loop. */
#include "common.h"

enum { COUNT = 4096 };
typedef uint32_t Step(uint32_t);

static uint32_t add(uint32_t x)
{
    return x + 0x9e3779b9u;
}
static uint32_t fold(uint32_t x)
{
    return x ^ x >> 7;
}
static uint32_t scale(uint32_t x)
{
    return x * 5;
}
static uint32_t turn(uint32_t x)
{
    return x << 9 | x >> 23;
}

/* Volatile, so that only a profile can tell the targets. */
static Step *volatile steps[] = {add, fold, scale, turn};
static Step *one[COUNT], *two[COUNT], *four[COUNT], *changing[COUNT];

#define SITE(targets)                                                       \
    __attribute__((noinline)) static uint32_t call_##targets(uint32_t seed) \
    {                                                                       \
        uint32_t sum = seed;                                                \
        for (uint32_t i = 0; i < COUNT; i++)                                \
            sum += targets[i](seed + i);                                    \
        return sum;                                                         \
    }
SITE(one)
SITE(two)
SITE(four)
SITE(changing)

int main(int argc, char **argv)
{
    require(argc == 2, "a number of rounds is given");
    for (int i = 0; i < COUNT; i++) {
        one[i] = steps[0];
        two[i] = steps[i % 4 ? 2 : 3];
        four[i] = steps[i % 8 < 5 ? 3 : i % 8 - 5];
        changing[i] = steps[2];
    }
    uint32_t sum = 1;
    for (int round = 0, rounds = atoi(argv[1]); round < rounds; round++) {
        if (round == rounds / 2)
            for (int i = 0; i < COUNT; i++)
                changing[i] = steps[i % 16 ? 3 : 2];
        sum = call_changing(call_four(call_two(call_one(sum))));
        for (uint32_t i = 0; i < COUNT; i++)
            sum += one[i](i ^ round);
    }
    printf("checksum %08x\n", sum);
}
