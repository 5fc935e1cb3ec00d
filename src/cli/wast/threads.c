/* The threads of a script. Each has a player and a store of its own, and sees only the instances
 * that it is said to share. */
#include "cli/wast/player.h"

#include "os/threads.h"

#include <errno.h>
#include <pthread.h>

enum { DEEPEST_THREAD = 16 };

typedef struct wast_thread {
    wast_player player;
    wat_token command;
    wat_lexer commands;
    pthread_t handle;
    bool is_running;
} wast_thread;

static void *play(void *data)
{
    wast_thread *thread = data;
    wast_play_commands(&thread->player, thread->commands);
    return NULL;
}

static void read_shared_instances(wast_player *player, wast_player *inner)
{
    wat_lexer *lexer = &player->lexer;
    inner->memory.on_exhausted = player->memory.on_exhausted;
    while (wat_accept(lexer, WAT_OPEN, "shared")) {
        while (wat_accept(lexer, WAT_OPEN, "module")) {
            wat_lexer id = *lexer;
            wast_module shared = wast_find(player, &player->instances);
            shared.is_foreign = true;
            wast_enter(inner, &inner->instances, wat_read_id(&id), shared);
            wat_close(lexer);
        }
        wat_close(lexer);
    }
}

weft_error *wast_start_thread(wast_player *player, wat_token command)
{
    if (player->depth == DEEPEST_THREAD)
        return weft_error_new(WEFT_LIMIT, "threads within threads: the limit is %d",
                              DEEPEST_THREAD);
    arena *memory = &player->memory;
    wast_thread *thread = arena_zeroed(memory, wast_thread, 1);
    thread->command = command;
    thread->player = (wast_player){player->most_memory, player->file, player->engine,
                                   .depth = player->depth + 1};
    vector_push(memory, &player->threads, thread);
    weft_wasm_name id = wat_read_id(&player->lexer);
    *string_map_at(memory, &player->thread_ids, arena_string(memory, id.text, id.length),
                   id.length) = player->threads.count - 1;
    read_shared_instances(player, &thread->player);
    thread->commands = player->lexer;

    weft_error *error = wast_begin(&thread->player);
    if (error)
        return error;
    int refusal = os_start_thread(&thread->handle, play, thread) ? 0 : EAGAIN;
    thread->is_running = refusal == 0;
    return refusal ? weft_error_new(WEFT_SYSTEM, "cannot start a thread: %s", strerror(refusal))
                   : NULL;
}

static void join(wast_player *player, wast_thread *thread)
{
    if (!thread->is_running)
        return;
    pthread_join(thread->handle, NULL);
    thread->is_running = false;
    uint32_t failed = thread->player.failed;
    wast_count(player, thread->command,
               failed ? wast_failure("%u of this thread's commands failed", failed) : NULL);
}

weft_error *wast_play_wait(wast_player *player)
{
    weft_wasm_name id = wat_read_id(&player->lexer);
    uint32_t index = id.length ? string_map_get(&player->thread_ids, id.text, id.length)
                               : player->threads.count - 1;
    if (index == NO_INDEX)
        return wast_failure("unknown thread");
    join(player, player->threads.items[index]);
    return NULL;
}

void wast_join_threads(wast_player *player)
{
    for (uint32_t i = 0; i < player->threads.count; i++) {
        join(player, player->threads.items[i]);
        wast_end(&player->threads.items[i]->player);
    }
}
