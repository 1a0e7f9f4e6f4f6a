// Moves particles between the transit buffer and the messages of neighbouring ranks.
#pragma once

#include "particles/store.h"

enum { DIRECTIONS = 27 };

// In a message: a count in 8 bytes, then the particles.
enum { MAILBOX_HEADER = 8 };

typedef struct {
  int64_t offset; // of the header, in both buffers
  int capacity;
} Mailbox;

typedef struct {
  Grid grid; // particles outside its box are posted
  Store store;
  bool cut[3];                    // whether an axis has more than one rank
  uint8_t mailbox_at[DIRECTIONS]; // by x + 3 y + 9 z, each 0 below, 1 level and 2 above
  Mailbox mailbox[DIRECTIONS];
  int mailbox_count;
  char *send;
  const char *receive;
  int *posted; // for each mailbox; those past its capacity stay in transit for another round
} Post;

DECLARE_KERNEL(post_particles, Post, int64_t)
DECLARE_KERNEL(seal_mailboxes, Post, int64_t)
DECLARE_KERNEL(collect_particles, Post, int64_t)
