/* The numbers and records of WASI preview 1, as they lie in a guest's memory.
 *
 * Records are packed, with their padding spelled out: a guest's pointer may have any alignment, and
 * no stray byte of the host may reach it. Guest and host are both little-endian. */
#pragma once

#include "base/common.h"

#define GUEST_RECORD __attribute__((packed, may_alias))

typedef struct GUEST_RECORD guest_u16 {
    uint16_t value;
} guest_u16;

typedef struct GUEST_RECORD guest_u32 {
    uint32_t value;
} guest_u32;

typedef struct GUEST_RECORD guest_u64 {
    uint64_t value;
} guest_u64;

typedef uint64_t wasi_rights;

enum {
    RIGHT_FD_DATASYNC = 1 << 0,
    RIGHT_FD_READ = 1 << 1,
    RIGHT_FD_SEEK = 1 << 2,
    RIGHT_FD_FDSTAT_SET_FLAGS = 1 << 3,
    RIGHT_FD_SYNC = 1 << 4,
    RIGHT_FD_TELL = 1 << 5,
    RIGHT_FD_WRITE = 1 << 6,
    RIGHT_FD_ADVISE = 1 << 7,
    RIGHT_FD_ALLOCATE = 1 << 8,
    RIGHT_PATH_CREATE_DIRECTORY = 1 << 9,
    RIGHT_PATH_CREATE_FILE = 1 << 10,
    RIGHT_PATH_LINK_SOURCE = 1 << 11,
    RIGHT_PATH_LINK_TARGET = 1 << 12,
    RIGHT_PATH_OPEN = 1 << 13,
    RIGHT_FD_READDIR = 1 << 14,
    RIGHT_PATH_READLINK = 1 << 15,
    RIGHT_PATH_RENAME_SOURCE = 1 << 16,
    RIGHT_PATH_RENAME_TARGET = 1 << 17,
    RIGHT_PATH_FILESTAT_GET = 1 << 18,
    RIGHT_PATH_FILESTAT_SET_SIZE = 1 << 19,
    RIGHT_PATH_FILESTAT_SET_TIMES = 1 << 20,
    RIGHT_FD_FILESTAT_GET = 1 << 21,
    RIGHT_FD_FILESTAT_SET_SIZE = 1 << 22,
    RIGHT_FD_FILESTAT_SET_TIMES = 1 << 23,
    RIGHT_PATH_SYMLINK = 1 << 24,
    RIGHT_PATH_REMOVE_DIRECTORY = 1 << 25,
    RIGHT_PATH_UNLINK_FILE = 1 << 26,
    RIGHT_POLL_FD_READWRITE = 1 << 27,
    RIGHT_SOCK_SHUTDOWN = 1 << 28,
    RIGHT_SOCK_ACCEPT = 1 << 29,

    NO_RIGHTS = 0,
    ALL_RIGHTS = (1 << 30) - 1,
};

typedef enum wasi_filetype {
    FILETYPE_UNKNOWN, /* pipes too */
    FILETYPE_BLOCK_DEVICE,
    FILETYPE_CHARACTER_DEVICE,
    FILETYPE_DIRECTORY,
    FILETYPE_REGULAR_FILE,
    FILETYPE_SOCKET_DGRAM,
    FILETYPE_SOCKET_STREAM,
    FILETYPE_SYMBOLIC_LINK,
} wasi_filetype;

enum { FD_APPEND = 1, FD_DSYNC = 2, FD_NONBLOCK = 4, FD_RSYNC = 8, FD_SYNC = 16, FD_ALL = 31 };
enum { OPEN_CREATE = 1, OPEN_DIRECTORY = 2, OPEN_EXCLUSIVE = 4, OPEN_TRUNCATE = 8, OPEN_ALL = 15 };
enum { SET_ATIME = 1, SET_ATIME_NOW = 2, SET_MTIME = 4, SET_MTIME_NOW = 8, SET_ALL = 15 };
enum { RECEIVE_PEEK = 1, RECEIVE_WAIT_ALL = 2, RECEIVE_ALL = 3 };
enum { RECEIVED_TRUNCATED = 1 };
enum { LOOKUP_FOLLOW = 1 };
enum { EVENT_CLOCK, EVENT_FD_READ, EVENT_FD_WRITE };
enum { EVENT_HANGUP = 1 };
enum { SUBSCRIPTION_ABSOLUTE = 1 };
enum { PRESTAT_DIRECTORY = 0 };

typedef struct GUEST_RECORD wasi_iovec {
    uint32_t address;
    uint32_t size;
} wasi_iovec;

typedef struct GUEST_RECORD wasi_prestat {
    uint32_t tag;
    uint32_t name_length;
} wasi_prestat;

typedef struct GUEST_RECORD wasi_fdstat {
    uint8_t type;
    uint8_t padding;
    uint16_t flags;
    uint32_t more_padding;
    wasi_rights rights;
    wasi_rights inherited_rights;
} wasi_fdstat;

typedef struct GUEST_RECORD wasi_filestat {
    uint64_t device;
    uint64_t inode;
    uint8_t type;
    uint8_t padding[7];
    uint64_t link_count;
    uint64_t size;
    uint64_t accessed;
    uint64_t modified;
    uint64_t changed;
} wasi_filestat;

typedef struct GUEST_RECORD wasi_dirent {
    uint64_t next_cookie;
    uint64_t inode;
    uint32_t name_length;
    uint8_t type;
    uint8_t padding[3];
} wasi_dirent;

typedef struct GUEST_RECORD wasi_subscription {
    uint64_t user_data;
    uint8_t type;
    uint8_t padding[7];
    uint32_t subject; /* a clock or a descriptor; what follows is a clock's */
    uint32_t more_padding;
    uint64_t timeout;
    uint64_t precision;
    uint16_t flags;
    uint8_t last_padding[6];
} wasi_subscription;

typedef struct GUEST_RECORD wasi_event {
    uint64_t user_data;
    uint16_t error;
    uint8_t type;
    uint8_t padding[5];
    uint64_t available;
    uint16_t flags;
    uint8_t last_padding[6];
} wasi_event;

static_assert(sizeof(wasi_fdstat) == 24 && sizeof(wasi_filestat) == 64 &&
                  sizeof(wasi_dirent) == 24 && sizeof(wasi_subscription) == 48 &&
                  sizeof(wasi_event) == 32,
              "the sizes that the specification gives");
