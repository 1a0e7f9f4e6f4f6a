#include "exchange/transport.h"

#include "backend/device.h"
#include "base/ranks.h"
#include "base/report.h"

#include <limits.h>

// Some networks degrade with more than about 50 messages in flight. Every rank takes its links in
// order of rank, so the lowest pair that is not yet done is always in both its ranks' batches.
enum { BATCH = 24 };

// Counting in words lets one message hold 16 GiB.
#define WORD MPI_INT64_T
static int words(int64_t bytes) { return (int)(bytes / 8); }

const char *transport_name(TransportKind kind) {
  static const char *const names[] = {"auto", "device", "staged", "put"};
  return names[kind];
}

// Only MPICH and its relatives give an answer that can be trusted: Open MPI says yes whenever it
// was built for GPUs, even with that support switched off.
static bool mpi_vouches_for_device_memory(void) {
  int supported = 0;
#if defined(MPIX_GPU_SUPPORT_HIP) && defined(MPIX_GPU_SUPPORT_CUDA)
  MPIX_GPU_query_support(device_backend[0] == 'h' ? MPIX_GPU_SUPPORT_HIP : MPIX_GPU_SUPPORT_CUDA,
                         &supported);
#endif
  return supported;
}

TransportKind transport_choose(TransportKind wanted, const char **reason) {
  *reason = "as the deck asks";
  if (wanted != TRANSPORT_AUTO) return wanted;
  *reason = "the buffers are in host memory";
  if (device_is_host) return TRANSPORT_DEVICE;
  *reason = "MPI reports GPU support on every rank";
  if (ranks_min(mpi_vouches_for_device_memory())) return TRANSPORT_DEVICE;
  *reason = "MPI does not vouch for GPU support; --doctor tries the others";
  return TRANSPORT_STAGED;
}

void transport_create(Transport *transport, Memory *memory, TransportKind wanted, int64_t bytes,
                      int64_t self_bytes) {
  *transport = (Transport){.bytes = bytes, .self_bytes = self_bytes, .window = MPI_WIN_NULL};
  transport->kind = transport_choose(wanted, &transport->reason);
  transport->send = memory_take(memory, PURPOSE_EXCHANGE, SPACE_DEVICE, bytes + self_bytes, 1);
  transport->receive = memory_take(memory, PURPOSE_EXCHANGE, SPACE_DEVICE, bytes, 1);
  if (transport->kind != TRANSPORT_STAGED) return;
  transport->host_send = memory_take(memory, PURPOSE_EXCHANGE, SPACE_PINNED, bytes, 1);
  transport->host_receive = memory_take(memory, PURPOSE_EXCHANGE, SPACE_PINNED, bytes, 1);
}

void transport_start(Transport *transport, Link *links, int count) {
  int64_t largest = 0;
  for (int k = 0; k < count; k++) largest = max_long(largest, links[k].end - links[k].start);
  fail_if_any(largest / 8 > INT_MAX,
              "a message of %s is more than MPI can count; use more ranks across x, or fewer "
              "filter passes",
              byte_text((double)largest).text);
  for (Link *link = links; link < links + count; link++)
    MPI_Sendrecv(&link->start, 1, WORD, link->rank, 0, &link->remote_start, 1, WORD, link->rank, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (transport->kind == TRANSPORT_PUT && rank_count() > 1)
    MPI_Win_create(transport->receive, transport->bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD,
                   &transport->window);
}

void transport_stop(Transport *transport) {
  if (transport->window != MPI_WIN_NULL) MPI_Win_free(&transport->window);
}

static void exchange_one_sided(Transport *transport, const Link *links, int count) {
  MPI_Win_fence(MPI_MODE_NOPRECEDE, transport->window);
  for (const Link *link = links; link < links + count; link++) {
    const int length = words(link->send_to - link->send_from);
    MPI_Put(transport->send + link->send_from, length, WORD, link->rank,
            link->remote_start + link->send_from - link->start, length, WORD, transport->window);
  }
  MPI_Win_fence(MPI_MODE_NOSUCCEED, transport->window);
}

static void exchange_batch(Transport *transport, const Link *links, int count) {
  const bool staged = transport->kind == TRANSPORT_STAGED;
  char *send = staged ? transport->host_send : transport->send;
  char *receive = staged ? transport->host_receive : transport->receive;
  MPI_Request requests[2 * BATCH];
  MPI_Status statuses[2 * BATCH];

  for (int k = 0; k < count; k++) {
    const Link *link = &links[k];
    MPI_Irecv(receive + link->receive_from, words(link->end - link->receive_from), WORD, link->rank,
              0, MPI_COMM_WORLD, &requests[k]);
    if (staged)
      device_copy_aside(send + link->send_from, transport->send + link->send_from,
                        (size_t)(link->send_to - link->send_from));
  }
  device_wait_aside();
  for (int k = 0; k < count; k++)
    MPI_Isend(send + links[k].send_from, words(links[k].send_to - links[k].send_from), WORD,
              links[k].rank, 0, MPI_COMM_WORLD, &requests[count + k]);
  // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it takes the whole array to be waited for
  MPI_Waitall(2 * count, requests, statuses);

  for (int k = 0; k < count && staged; k++) {
    int length;
    MPI_Get_count(&statuses[k], WORD, &length);
    device_copy_aside(transport->receive + links[k].receive_from, receive + links[k].receive_from,
                      (size_t)length * 8);
  }
  device_wait_aside();
}

void transport_exchange(Transport *transport, const Link *links, int count) {
  if (transport->window != MPI_WIN_NULL)
    exchange_one_sided(transport, links, count);
  else
    for (int first = 0; first < count; first += BATCH)
      exchange_batch(transport, links + first, min_int(count - first, BATCH));
}
