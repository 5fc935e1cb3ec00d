/* Adds a short string to a table's keys. Objects that get their fields one by one outgrow their
 * nodes again and again, and Lua then counts all keys by kind and inserts each in the general way.
 *
 * Each key ends in the node where Lua would put it, so that the profiles of both agree. */
#include "runtime/allocator.h"
#include "runtime/runtime.h"

static inline Node *home_of(const Table *table, const TString *key)
{
    return gnode(table, key->hash & (uint32_t)(sizenode(table) - 1));
}

static inline void link_to(Node *node, const Node *next)
{
    gnext(node) = next ? (int)(next - node) : 0;
}

static inline Node *next_of(Node *node)
{
    return gnext(node) ? node + gnext(node) : NULL;
}

static inline void copy_value(TValue *target, const TValue *source)
{
    target->value_ = source->value_;
    settt_(target, rawtt(source));
}

/* A chain starts in its keys' home, so a guest from another chain has to move out. Gives NULL if no
 * node is free, or if the guest is not a short string. */
static inline Node *claim_node(Table *table, TString *key)
{
    Node *claimed = home_of(table, key);
    if (!isempty(gval(claimed))) {
        Node *spare = table->lastfree;
        while (spare > table->node && !keyisnil(spare - 1))
            spare--;
        if (spare-- == table->node || !keyisshrstr(claimed))
            return NULL;
        table->lastfree = spare;
        Node *before = home_of(table, keystrval(claimed));
        link_to(spare, next_of(claimed));
        if (before == claimed) {
            link_to(claimed, spare);
            claimed = spare;
        } else {
            while (next_of(before) != claimed)
                before = next_of(before);
            link_to(before, spare);
            keytt(spare) = keytt(claimed);
            keyval(spare) = keyval(claimed);
            copy_value(gval(spare), gval(claimed));
            link_to(claimed, NULL);
            setempty(gval(claimed));
        }
    }
    keytt(claimed) = ctb(LUA_VSHRSTR);
    gckey(claimed) = obj2gco(key);
    return claimed;
}

bool has_only_fields(const Table *table)
{
    for (int i = 0; i < allocsizenode(table); i++)
        if (!keyisshrstr(gnode(table, i)) || isempty(gval(gnode(table, i))))
            return false;
    return true;
}

/* Only for a table that has no array, and a field in every node. */
static bool double_nodes(global_State *g, Table *table)
{
    enum { MOST_DOUBLED = 1 << 20 };
    Node *old = table->node;
    size_t old_count = (size_t)allocsizenode(table);
    if (!has_only_fields(table))
        return false;
    size_t count = old_count ? 2 * old_count : 1;
    Node *nodes =
        table->alimit || count > MOST_DOUBLED ? NULL : try_allocate(g, 0, count * sizeof(Node));
    if (!nodes)
        return false;
    for (size_t i = 0; i < count; i++)
        nodes[i] = (Node){.u.tt_ = LUA_VEMPTY};
    table->node = nodes;
    table->lastfree = nodes + count;
    table->lsizenode = (lu_byte)__builtin_ctzll(count);
    for (size_t i = 0; i < old_count; i++)
        copy_value(gval(claim_node(table, keystrval(&old[i]))), gval(&old[i]));
    if (old_count) {
        g->frealloc(g->ud, old, old_count * sizeof(Node), 0);
        g->GCdebt -= (l_mem)(old_count * sizeof(Node));
    }
    return true;
}

const TValue *add_field(lua_State *L, Table *table, TString *key)
{
    if (table->flags & JIT_FROM_TEMPLATE && find_reserved(table))
        return &absent_value;
    table->flags &= (lu_byte)~JIT_FROM_TEMPLATE;
    Node *claimed = isdummy(table) ? NULL : claim_node(table, key);
    if (!claimed && double_nodes(G(L), table))
        claimed = claim_node(table, key);
    if (!claimed)
        return &absent_value;
    if (iswhite(key))
        mark_table(L, table);
    return gval(claimed);
}
