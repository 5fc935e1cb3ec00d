/* Random programs change a graph of objects, and a model beside the heap says what must live. */
#include "base/random.h"
#include "world.h"

#include <stdlib.h>

enum { MOST_OBJECTS = 6000, MOST_EDGES = 4 };

/* Only a few of an object's words are used: pairs of them, spread over all its cards. */
typedef struct model {
    cell *real;
    uint32_t layout;
    uint32_t edges[MOST_EDGES]; /* names; 0 is none */
    uint32_t places[MOST_EDGES];
    uint32_t edge_count;
    bool is_dead;
    bool is_reached;
} model;

static model objects[MOST_OBJECTS];
static uint32_t object_count;
static random_source source;

static uint32_t draw(uint32_t bound)
{
    return random_below(&source, bound);
}

static uint32_t name_of(uint64_t word)
{
    return word && !(word & 1) ? (uint32_t)((cell *)(uintptr_t)word)->name : 0;
}

static void note_death(void *object, void *data)
{
    (void)data;
    objects[((cell *)object)->name].is_dead = true;
}

static void add_object(uint32_t index)
{
    static const uint32_t counts[] = {4, 4, 6, 14, 40, 300, 700, 3000};
    model *made = &objects[++object_count];
    *made = (model){.layout = NODE + draw(TRACED)};
    bool is_fixed = made->layout == NODE || made->layout == TRACED;
    uint32_t count = is_fixed ? 2 : counts[draw(COUNT_OF(counts))];
    made->edge_count = made->layout == BYTES ? 0 : MIN(count, MOST_EDGES);
    for (uint32_t i = 0; i < made->edge_count; i += 2) {
        made->places[i] = is_fixed ? 0 : 2 * (draw(count / 4) + i / 2 * (count / 4));
        made->places[i + 1] = made->places[i] + 1;
    }
    made->real = make_root(index, made->layout, count);
    made->real->name = object_count;
    assert_true(weft_heap_add_finalizer(the.heap, made->real, note_death));
}

static bool reach(uint32_t name)
{
    bool is_new = name && !objects[name].is_reached;
    objects[name].is_reached = true;
    return is_new;
}

static bool reach_from(const model *each)
{
    bool has_grown = false;
    for (uint32_t i = 0; i < each->edge_count && each->layout != WEAK_ARRAY; i++)
        if (each->layout != TABLE || (i % 2 && objects[each->edges[i - 1]].is_reached))
            has_grown |= reach(each->edges[i]);
    return has_grown;
}

/* An entry whose key has died loses its value too. */
static void forget_dead_edges(model *each)
{
    for (uint32_t i = 0; i < each->edge_count; i++) {
        bool is_weak = each->layout == WEAK_ARRAY || (each->layout == TABLE && i % 2 == 0);
        if (is_weak && objects[each->edges[i]].is_dead)
            each->edges[i] = each->edges[i + (each->layout == TABLE)] = 0;
    }
}

static void compare(bool is_exact)
{
    for (uint32_t i = 0; i <= object_count; i++) {
        objects[i].is_reached = i == 0;
        forget_dead_edges(&objects[i]);
    }
    for (uint32_t i = 0; i < ROOT_COUNT; i++)
        reach(name_of(the.roots[i]));
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (uint32_t i = 1; i <= object_count; i++)
            has_grown |= objects[i].is_reached && reach_from(&objects[i]);
    }
    for (uint32_t i = 1; i <= object_count; i++) {
        const model *each = &objects[i];
        if (each->is_reached || is_exact)
            assert_int_equal(each->is_dead, !each->is_reached);
        for (uint32_t k = 0; each->is_reached && k < each->edge_count; k++)
            assert_int_equal(name_of(each->real->words[each->places[k]]), each->edges[k]);
    }
}

static void take_turn(void)
{
    uint32_t first = draw(ROOT_COUNT);
    uint32_t second = draw(ROOT_COUNT);
    model *holder = &objects[name_of(the.roots[first])];
    uint32_t choice = draw(8);
    if (choice < 2 || holder->edge_count == 0) {
        add_object(first);
        return;
    }
    uint32_t edge = draw(holder->edge_count);
    forget_dead_edges(holder);
    if (choice < 7) {
        put(holder->real, holder->places[edge], the.roots[second]);
        holder->edges[edge] = name_of(the.roots[second]);
    } else {
        the.roots[second] = holder->real->words[holder->places[edge]];
    }
}

static void run(weft_collection stress, uint32_t seed_count, uint32_t size)
{
    for (uint32_t start = 1; start <= seed_count; start++) {
        open_world(NULL);
        weft_heap_set_stress(the.heap, stress);
        weft_heap_set_checking(the.heap, start % 2 ? count_missing_barrier : NULL);
        source.state = start;
        for (object_count = 0; object_count < size;) {
            take_turn();
            if (draw(400) == 0) {
                weft_collection kind = WEFT_COLLECT_MINOR + draw(3);
                weft_heap_collect(the.heap, kind);
                compare(kind == WEFT_COLLECT_MAJOR);
            }
        }
        assert_int_equal(the.missing_barriers, 0);
        close_world(NULL);
    }
}

static void without_stress(void **state)
{
    (void)state;
    run(WEFT_COLLECT_NONE, 12, MOST_OBJECTS - 1);
}

static void under_each_stress(void **state)
{
    (void)state;
    for (weft_collection kind = WEFT_COLLECT_MINOR; kind <= WEFT_COLLECT_STEP; kind++)
        run(kind, 4, 1500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_stress),
        cmocka_unit_test(under_each_stress),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
