/* Saving compiled code, so that a later process need not compile it again.
 *
 * An image belongs to a list of functions, and keeps the first code that is made for each, in a
 * form that holds no addresses. Saved bytes are machine code, which weft trusts: the embedder must
 * make sure that they are whole, and are loaded for functions that would be built the same.
 *
 * One thread at a time may use an image, while its functions run and compile on any. */
#ifndef WEFT_IMAGE_H
#define WEFT_IMAGE_H

#include "weft.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weft_image weft_image;

/* Gives a number that differs between engines whose code may differ, because of weft's build, their
 * options or the CPU. */
WEFT_API uint64_t weft_engine_fingerprint(const weft_engine *engine);

/* Call this before any of the functions is compiled. A function can be in one image only. `symbols`
 * lists what their callbacks give to weft_symbol. Code that names another function or symbol, that
 * has checks or patch points, or whose function has been discarded, is not kept. The lists are
 * copied. */
WEFT_API weft_error *weft_image_new(weft_engine *engine, weft_function *const *functions,
                                    uint32_t function_count, const uintptr_t *symbols,
                                    uint32_t symbol_count, weft_image **image);

/* Call this after the image's functions have been freed. */
WEFT_API void weft_image_free(weft_image *image);

/* Call this before any of the functions is compiled. Each function then takes its saved code in
 * place of being compiled, if that is the kind of code that the engine would make first. So an
 * engine that adapts takes only code that counts. The bytes are not copied, and must outlive the
 * image. Bytes that were saved under another fingerprint, or for lists of other lengths, are
 * refused. */
WEFT_API weft_error *weft_image_load(weft_image *image, const uint8_t *bytes, size_t size);

/* Returns whether the image now has code that it was not loaded with. */
WEFT_API bool weft_image_has_grown(const weft_image *image);

/* Hands `write` all that the image holds, piece by piece, and stops at its first error. The
 * functions may be running. */
WEFT_API weft_error *weft_image_save(weft_image *image, weft_write_callback *write, void *data);

#ifdef __cplusplus
}
#endif
#endif
