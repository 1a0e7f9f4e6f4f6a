#include "doctor/trial.h"

#include "backend/device.h"
#include "base/ranks.h"
#include "base/report.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_MESSAGE = 4 << 20, PATIENCE_SECONDS = 60 };

static const int FATAL_SIGNALS[] = {SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGALRM};
enum { SIGNAL_COUNT = sizeof FATAL_SIGNALS / sizeof *FATAL_SIGNALS };

static const char *farewell;
static unsigned turn_seconds;

// MPI is beyond repair by now. Ranks take turns, so that the first to speak has stopped the rest.
static void give_up(int signal_number) {
  (void)signal_number;
  sleep(turn_seconds);
  const bool told = write(STDOUT_FILENO, farewell, strlen(farewell)) > 0;
  signal(SIGALRM, SIG_DFL); // in case aborting hangs too
  alarm(told ? 10 : 1);
  MPI_Abort(MPI_COMM_WORLD, STATUS_FAILED);
}

static void on_communicator_error(MPI_Comm *communicator, int *code, ...) {
  (void)communicator;
  give_up(*code);
}

static void on_window_error(MPI_Win *window, int *code, ...) {
  (void)window;
  give_up(*code);
}

static void guard_begin(const char *last_words, struct sigaction before[SIGNAL_COUNT]) {
  farewell = last_words;
  turn_seconds = this_rank() ? 2 + 2 * (unsigned)(this_rank() % 16) : 0;
  const struct sigaction action = {.sa_handler = give_up, .sa_flags = SA_NODEFER | SA_RESETHAND};
  for (int k = 0; k < SIGNAL_COUNT; k++) sigaction(FATAL_SIGNALS[k], &action, &before[k]);
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(on_communicator_error, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  MPI_Errhandler_free(&handler);
  alarm(PATIENCE_SECONDS);
}

static void guard_window(MPI_Win window) {
  if (window == MPI_WIN_NULL) return;
  MPI_Errhandler handler;
  MPI_Win_create_errhandler(on_window_error, &handler);
  MPI_Win_set_errhandler(window, handler);
  MPI_Errhandler_free(&handler);
}

static void guard_end(const struct sigaction before[SIGNAL_COUNT]) {
  alarm(0);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
  for (int k = 0; k < SIGNAL_COUNT; k++) sigaction(FATAL_SIGNALS[k], &before[k], NULL);
}

typedef struct {
  Transport transport;
  Link links[2];
  int count;
  uint64_t *words; // one message, on the host
} Ring;

static void ring_create(Ring *ring, Memory *memory, TransportKind kind) {
  const int ranks = rank_count(), up = (this_rank() + 1) % ranks;
  const int down = (this_rank() + ranks - 1) % ranks;
  ring->count = up == down ? 1 : 2;
  for (int k = 0; k < 2; k++)
    ring->links[k] = (Link){.rank = k ? max_int(up, down) : min_int(up, down),
                            .start = k * LARGEST_MESSAGE,
                            .end = (k + 1) * LARGEST_MESSAGE};
  ring->words = memory_take(memory, PURPOSE_EXCHANGE, SPACE_PINNED, LARGEST_MESSAGE, 1);
  transport_create(&ring->transport, memory, kind, 2 * LARGEST_MESSAGE, 0);
  transport_start(&ring->transport, ring->links, ring->count);
}

static void ring_exchange(Ring *ring, int64_t bytes) {
  for (Link *link = ring->links; link < ring->links + ring->count; link++) {
    link->send_from = link->receive_from = link->start;
    link->send_to = link->start + bytes;
  }
  transport_exchange(&ring->transport, ring->links, ring->count);
}

static uint64_t expected_word(int source, int target, int64_t round, int64_t index) {
  const uint64_t pair = hash_add((uint64_t)source, (uint64_t)target << 32);
  return hash_add(hash_add(pair, (uint64_t)round), (uint64_t)index);
}

// New data each time, so that a stale cache or a missing fence shows.
static bool arrives_intact(Ring *ring, int64_t bytes, int64_t round) {
  const int rank = this_rank();
  for (const Link *link = ring->links; link < ring->links + ring->count; link++) {
    for (int64_t i = 0; i < bytes / 8; i++)
      ring->words[i] = expected_word(rank, link->rank, round, i);
    device_copy(ring->transport.send + link->start, ring->words, (size_t)bytes);
  }
  ring_exchange(ring, bytes);
  int64_t wrong = 0;
  for (const Link *link = ring->links; link < ring->links + ring->count; link++) {
    device_copy(ring->words, ring->transport.receive + link->start, (size_t)bytes);
    for (int64_t i = 0; i < bytes / 8; i++)
      wrong += ring->words[i] != expected_word(link->rank, rank, round, i);
  }
  return ranks_sum(wrong) == 0;
}

static double seconds_for_exchange(Ring *ring, int64_t bytes, int repeats) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (int k = 0; k < repeats; k++) ring_exchange(ring, bytes);
  return 1e-9 * (double)ranks_max(llround(1e9 * (MPI_Wtime() - start))) / repeats;
}

Trial trial_run(TransportKind kind, const char *last_words) {
  struct sigaction before[SIGNAL_COUNT];
  Memory memory = {0};
  Ring ring;
  guard_begin(last_words, before);
  ring_create(&ring, &memory, kind);
  guard_window(ring.transport.window);

  // MPI changes its protocol with the size.
  Trial trial = {.intact = true};
  for (int64_t bytes = LARGEST_MESSAGE, round = 0; bytes >= 8; bytes /= 2, round++)
    trial.intact = trial.intact && arrives_intact(&ring, bytes, round);
  trial.latency = seconds_for_exchange(&ring, 8, 100);
  trial.bandwidth = ring.count * LARGEST_MESSAGE / seconds_for_exchange(&ring, LARGEST_MESSAGE, 10);

  transport_stop(&ring.transport);
  guard_end(before);
  memory_release(&memory);
  return trial;
}

double trial_memory_bandwidth(void) {
  const int64_t bytes = device_is_host ? 64 << 20 : 1 << 30; // past the caches and the launch
  Memory memory = {0};
  char *block = memory_take(&memory, PURPOSE_EXCHANGE, SPACE_DEVICE, 2 * bytes, 1);
  double quickest = INFINITY;
  for (int k = 0; k < 5; k++) {
    const double start = MPI_Wtime();
    device_copy(block + bytes, block, (size_t)bytes);
    quickest = fmin(quickest, MPI_Wtime() - start);
  }
  memory_release(&memory);
  return (double)ranks_min(llround(2 * (double)bytes / quickest));
}
