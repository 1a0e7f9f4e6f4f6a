// Moves bytes between the fixed buffers of neighbouring ranks, in one of three ways:
// device   two-sided MPI, straight from device memory
// put      one-sided MPI_Put into a window over the receive buffer
// staged   two-sided MPI between pinned copies on the host
#pragma once

#include "base/memory.h"
#include "deck/deck.h"

#include <mpi.h>

// A neighbour's part of both buffers, and the message of this round. All are bytes from the start
// of the buffers, in multiples of 8.
typedef struct {
  int rank;
  int64_t start, end;
  int64_t remote_start; // of this rank's part in the neighbour's buffers
  int64_t send_from, send_to, receive_from;
} Link;

typedef struct {
  TransportKind kind;
  const char *reason; // for the choice
  int64_t bytes, self_bytes;
  char *send, *receive;           // on the device
  char *host_send, *host_receive; // where staged
  MPI_Win window;
} Transport;

const char *transport_name(TransportKind kind);

// Collective. Resolves TRANSPORT_AUTO, the same way on all ranks.
TransportKind transport_choose(TransportKind wanted, const char **reason);

// `bytes` are for links; `self_bytes` follow them in the send buffer, for a rank's own images.
void transport_create(Transport *transport, Memory *memory, TransportKind wanted, int64_t bytes,
                      int64_t self_bytes);

// Collective. Links must be in order of rank.
void transport_start(Transport *transport, Link *links, int count);
void transport_stop(Transport *transport);

// Collective. The device must be done with both buffers, though it may be running other work.
void transport_exchange(Transport *transport, const Link *links, int count);
