/* Doubly linked lists whose links lie in their members. All zeros is an empty list. */
#pragma once

#include "base/common.h"

typedef struct list_link {
    struct list_link *next;
    struct list_link **from; /* what points to this; NULL outside a list */
} list_link;

typedef struct linked_list {
    list_link *first;
} linked_list;

/* The member whose `field` is that link, or NULL for no link. */
#define list_member(link, type, field) ((type *)list_container(link, offsetof(type, field)))

/* Declares `member`, and runs through the list. The current member may be removed. */
#define for_each_member(member, members, type, field)                                      \
    for (type *member = list_member((members)->first, type, field), *member##_next = NULL; \
         member && (member##_next = list_member((member)->field.next, type, field), true); \
         (member) = member##_next)

static inline void *list_container(list_link *link, size_t offset)
{
    return link ? (char *)link - offset : NULL;
}

static inline void list_add(linked_list *to, list_link *link)
{
    *link = (list_link){to->first, &to->first};
    if (link->next)
        link->next->from = &link->next;
    to->first = link;
}

/* Does nothing to a link that is in no list. */
static inline void list_remove(list_link *link)
{
    if (link->from)
        *link->from = link->next;
    if (link->next)
        link->next->from = link->from;
    *link = (list_link){0};
}
