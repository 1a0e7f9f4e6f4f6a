// Halos and particles between ranks: one message to each neighbour, and more rounds of particles
// where they do not fit. A neighbour's part of a buffer is
//
//   [ unused | halo segments | mailbox header | particles | unused ]
//
// so that a message is one contiguous range, with or without a halo.
#pragma once

#include "exchange/halo.h"
#include "exchange/post.h"
#include "exchange/transport.h"

typedef struct {
  int place[3];
  int64_t header; // where its mailbox starts
  int mailbox;    // -1 where no particle can reach it in a step
} Peer;

typedef enum { PACK_FOR_PEERS, PACK_FOR_SELF, UNPACK, PLAN_PARTS } PlanPart;

// What one exchange carries, for the present cuts.
typedef struct {
  Segment *segments; // on the device
  struct {
    int first, count;
    int64_t chunks;
  } part[PLAN_PARTS];
  int64_t *send_bytes, *receive_bytes; // of halo, for each peer
  bool particles;
} Plan;

typedef struct {
  const Domain *domain;
  int filter_passes;
  Transport transport;
  int peer_count;
  Peer *peers;
  Link *links;
  Post post;
  int *host_posted;

  Plan step;  // the current, E and B, and particles
  Plan other; // made when needed
  Segment *draft;
  int max_segments;
} Exchange;

void exchange_create(Exchange *exchange, Memory *memory, const Deck *deck, const Domain *domain);

// All of these are collective.
void exchange_start(Exchange *exchange);
void exchange_stop(Exchange *exchange);

// Plans for `first` and `second` to go from the domain's cuts to its next ones.
void exchange_plan(Exchange *exchange, Plan *plan, Cargo first, Cargo second, bool particles);

// Queues the packing of all that other ranks get. Work queued between this and exchange_deliver
// runs while the messages travel, and must not touch what other ranks get. `store` is NULL for a
// plan without particles.
void exchange_begin(Exchange *exchange, const Plan *plan, const Store *store);

// Sends and receives, and leaves arriving particles in transit.
void exchange_deliver(Exchange *exchange, const Plan *plan);

// Packs this rank's own periodic and mirror images, and then fills the halos. The arrays may be
// laid out anew between the two.
void exchange_pack_own(Exchange *exchange, const Plan *plan);
void exchange_unpack(Exchange *exchange, const Plan *plan);

// Fills the halo of one cargo.
void exchange_halo(Exchange *exchange, Cargo cargo);
