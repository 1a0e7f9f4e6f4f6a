#include "exchange/exchange.h"

#include "base/ranks.h"
#include "base/report.h"

#include <string.h>

// The most halo that a message between two ranks holds; also counts the segments.
static int64_t most_halo_bytes(const HaloRoute *route, SegmentList *list, const int source[3],
                               const int target[3]) {
  static const CargoKind kinds[] = {CARGO_CURRENT, CARGO_FIELDS, CARGO_SMOOTHING, CARGO_SAMPLE};
  int64_t bytes = 0;
  for (int k = 0; k < 4; k++)
    bytes =
        halo_list_segments(list, route, (Cargo){kinds[k], NULL}, source, target, true, NULL, bytes);
  return bytes;
}

// Lists the peers in order of rank, or with NULL only counts them.
static int find_peers(const HaloRoute *route, Peer *peers) {
  const Domain *domain = route->domain;
  const int *own = domain->place;
  int count = 0;
  for (int x = 0; x < domain->ranks[0]; x++) {
    if (x != own[0] && !halo_connects(route, 0, own[0], x)) continue;
    for (int y = 0; y < domain->ranks[1]; y++) {
      if (y != own[1] && !halo_connects(route, 1, own[1], y)) continue;
      for (int z = 0; z < domain->ranks[2]; z++) {
        if (z != own[2] && !halo_connects(route, 2, own[2], z)) continue;
        if (x == own[0] && y == own[1] && z == own[2]) continue;
        if (peers) peers[count] = (Peer){.place = {x, y, z}, .mailbox = -1};
        count++;
      }
    }
  }
  return count;
}

// Room for upstream plasma that crosses the shared face at c. Both ranks reach the same number.
static int mailbox_capacity(const Deck *deck, const Domain *domain, const Peer *peer) {
  const Box widest = domain_box_at(&domain->widest, domain->place);
  double particles = deck->ppc0 * deck->dt / deck->dx;
  for (int a = 0; a < 3; a++)
    if (peer->place[a] == domain->place[a]) particles *= box_size(&widest, a);
  return (int)fmin(particles + 64, 1 << 24);
}

static void assign_mailboxes(Exchange *exchange, const Deck *deck) {
  const Domain *domain = exchange->domain;
  Post *post = &exchange->post;
  for (int direction = 0; direction < DIRECTIONS; direction++) {
    int place[3];
    for (int a = 0, rest = direction; a < 3; a++, rest /= 3) {
      post->cut[a] = domain->ranks[a] > 1;
      place[a] = domain->place[a] + rest % 3 - 1;
      if (domain->grid.periodic[a]) place[a] = (place[a] + domain->ranks[a]) % domain->ranks[a];
    }
    for (Peer *peer = exchange->peers; peer < exchange->peers + exchange->peer_count; peer++) {
      if (memcmp(peer->place, place, sizeof place) != 0) continue;
      if (peer->mailbox < 0) peer->mailbox = post->mailbox_count++;
      post->mailbox_at[direction] = (uint8_t)peer->mailbox;
      post->mailbox[peer->mailbox].capacity = mailbox_capacity(deck, domain, peer);
    }
  }
}

// Gives each peer its part of the buffers, and returns their size.
static int64_t lay_out_links(Exchange *exchange, const HaloRoute *widest, SegmentList *segments) {
  const int *own = exchange->domain->place;
  int64_t bytes = 0;
  for (int p = 0; p < exchange->peer_count; p++) {
    Peer *peer = &exchange->peers[p];
    peer->header = bytes + max_long(most_halo_bytes(widest, segments, own, peer->place),
                                    most_halo_bytes(widest, segments, peer->place, own));
    int64_t end = peer->header;
    if (peer->mailbox >= 0) {
      Mailbox *mailbox = &exchange->post.mailbox[peer->mailbox];
      mailbox->offset = peer->header;
      end += MAILBOX_HEADER + mailbox->capacity * (int64_t)sizeof(Particle);
    }
    exchange->links[p] =
        (Link){.rank = domain_rank_at(exchange->domain, peer->place), .start = bytes, .end = end};
    bytes = end;
  }
  return bytes;
}

static Plan plan_create(const Exchange *exchange, Memory *memory) {
  const Purpose purpose = PURPOSE_EXCHANGE;
  int64_t *bytes =
      memory_take(memory, purpose, SPACE_TABLE, 2L * exchange->peer_count, sizeof *bytes);
  return (Plan){
      .segments =
          memory_take(memory, purpose, SPACE_DEVICE, exchange->max_segments, sizeof(Segment)),
      .send_bytes = bytes,
      .receive_bytes = bytes + exchange->peer_count,
  };
}

void exchange_create(Exchange *exchange, Memory *memory, const Deck *deck, const Domain *domain) {
  const Purpose purpose = PURPOSE_EXCHANGE;
  const HaloRoute widest = {domain, &domain->widest, &domain->widest, (int)deck->filter_passes,
                            domain->moving && domain->ranks[0] > 1 ? MAX_CUT_MOVE : 0};
  const int peers = find_peers(&widest, NULL);
  *exchange = (Exchange){
      .domain = domain,
      .filter_passes = widest.filter_passes,
      .peer_count = peers,
      .peers = memory_take(memory, purpose, SPACE_TABLE, peers, sizeof(Peer)),
      .links = memory_take(memory, purpose, SPACE_TABLE, peers, sizeof(Link)),
      .host_posted = memory_take(memory, purpose, SPACE_PINNED, DIRECTIONS, sizeof(int)),
      .post.posted = memory_take(memory, purpose, SPACE_DEVICE, DIRECTIONS, sizeof(int)),
  };
  find_peers(&widest, exchange->peers);
  assign_mailboxes(exchange, deck);

  SegmentList between = {0}, own = {0};
  const int64_t bytes = lay_out_links(exchange, &widest, &between);
  const int64_t own_bytes = most_halo_bytes(&widest, &own, domain->place, domain->place);
  transport_create(&exchange->transport, memory, deck->transport, bytes, own_bytes);
  exchange->post.send = exchange->transport.send;
  exchange->post.receive = exchange->transport.receive;

  exchange->max_segments = between.count + 2 * own.count;
  exchange->draft =
      memory_take(memory, purpose, SPACE_PINNED, exchange->max_segments, sizeof(Segment));
  exchange->step = plan_create(exchange, memory);
  exchange->other = plan_create(exchange, memory);
}

void exchange_start(Exchange *exchange) {
  transport_start(&exchange->transport, exchange->links, exchange->peer_count);
}

void exchange_stop(Exchange *exchange) { transport_stop(&exchange->transport); }

// Lists the halo of one message, and returns its size.
static int64_t list_message(SegmentList *list, const HaloRoute *route, const Cargo cargo[2],
                            const int *source, const int *target, bool sending, char *buffer,
                            int64_t start) {
  int64_t end = start;
  for (int k = 0; k < 2; k++)
    end = halo_list_segments(list, route, cargo[k], source, target, sending, buffer, end);
  return end - start;
}

// Buffers are sized for the widest slabs, so a plan that fails this is a fault in that sizing.
static void require_room(int64_t needed, int64_t room, const char *what) {
  if (needed > room)
    fail_alone("a halo needs %lld %s where %lld were planned; this is a bug, so please report it, "
               "and use --restart with simulation.domain.balance = false",
               (long long)needed, what, (long long)room);
}

void exchange_plan(Exchange *exchange, Plan *plan, Cargo first, Cargo second, bool particles) {
  const Domain *domain = exchange->domain;
  const Transport *transport = &exchange->transport;
  const HaloRoute route = {domain, &domain->cuts, &domain->next, exchange->filter_passes, 0};
  const Cargo cargo[2] = {first, second};
  const int *own = domain->place;
  int count = 0;
  for (PlanPart part = 0; part < PLAN_PARTS; part++) {
    const bool sending = part != UNPACK;
    SegmentList list = {exchange->draft + count, exchange->max_segments - count, 0, 0};
    for (int p = 0; p < exchange->peer_count && part != PACK_FOR_SELF; p++) {
      const Peer *peer = &exchange->peers[p];
      const int *source = sending ? own : peer->place, *target = sending ? peer->place : own;
      const int64_t bytes =
          list_message(&(SegmentList){0}, &route, cargo, source, target, sending, NULL, 0);
      require_room(bytes, peer->header - exchange->links[p].start, "bytes of a message");
      list_message(&list, &route, cargo, source, target, sending,
                   sending ? transport->send : transport->receive, peer->header - bytes);
      (sending ? plan->send_bytes : plan->receive_bytes)[p] = bytes;
    }
    if (part != PACK_FOR_PEERS)
      require_room(
          list_message(&list, &route, cargo, own, own, sending, transport->send, transport->bytes),
          transport->self_bytes, "bytes for its own images");
    require_room(list.count, list.capacity, "segments");
    plan->part[part].first = count;
    plan->part[part].count = list.count;
    plan->part[part].chunks = list.chunks;
    count += list.count;
  }
  plan->particles = particles;
  device_copy(plan->segments, exchange->draft, (size_t)count * sizeof(Segment));
}

static void copy_part(const Exchange *exchange, const Plan *plan, PlanPart part) {
  const HaloCopy copy = {exchange->domain->grid, plan->segments + plan->part[part].first,
                         plan->part[part].count};
  (part == UNPACK ? unpack_segments : pack_segments)(&copy, plan->part[part].chunks);
}

static void post_round(Exchange *exchange) {
  device_zero(exchange->post.posted, DIRECTIONS * sizeof(int));
  post_particles(&exchange->post, device_teams());
  seal_mailboxes(&exchange->post, 1);
}

void exchange_begin(Exchange *exchange, const Plan *plan, const Store *store) {
  if (exchange->peer_count == 0) return;
  copy_part(exchange, plan, PACK_FOR_PEERS);
  if (store) {
    exchange->post.grid = domain_grid(exchange->domain, &exchange->domain->next);
    exchange->post.store = *store;
    post_round(exchange);
  }
  device_mark();
}

// Returns whether particles are still waiting on this rank.
static bool send_round(Exchange *exchange, const Plan *plan, bool with_halo) {
  device_wait_for_mark();
  if (plan->particles) {
    device_copy_aside(exchange->host_posted, exchange->post.posted, DIRECTIONS * sizeof(int));
    device_wait_aside();
  }
  bool waiting = false;
  for (int p = 0; p < exchange->peer_count; p++) {
    const Peer *peer = &exchange->peers[p];
    Link *link = &exchange->links[p];
    link->send_from = peer->header - (with_halo ? plan->send_bytes[p] : 0);
    link->receive_from = peer->header - (with_halo ? plan->receive_bytes[p] : 0);
    link->send_to = peer->header;
    if (!plan->particles || peer->mailbox < 0) continue;
    const int posted = exchange->host_posted[peer->mailbox];
    const int sent = min_int(posted, exchange->post.mailbox[peer->mailbox].capacity);
    link->send_to += MAILBOX_HEADER + sent * (int64_t)sizeof(Particle);
    waiting = waiting || sent < posted;
  }
  transport_exchange(&exchange->transport, exchange->links, exchange->peer_count);
  if (plan->particles) collect_particles(&exchange->post, device_teams());
  return waiting;
}

void exchange_deliver(Exchange *exchange, const Plan *plan) {
  if (exchange->peer_count == 0) return;
  bool waiting = send_round(exchange, plan, true);
  while (plan->particles && ranks_max(waiting)) {
    post_round(exchange);
    device_mark();
    waiting = send_round(exchange, plan, false);
  }
}

void exchange_pack_own(Exchange *exchange, const Plan *plan) {
  copy_part(exchange, plan, PACK_FOR_SELF);
}

void exchange_unpack(Exchange *exchange, const Plan *plan) { copy_part(exchange, plan, UNPACK); }

void exchange_halo(Exchange *exchange, Cargo cargo) {
  exchange_plan(exchange, &exchange->other, cargo, (Cargo){CARGO_NONE, NULL}, false);
  exchange_begin(exchange, &exchange->other, NULL);
  exchange_pack_own(exchange, &exchange->other);
  exchange_deliver(exchange, &exchange->other);
  exchange_unpack(exchange, &exchange->other);
}
