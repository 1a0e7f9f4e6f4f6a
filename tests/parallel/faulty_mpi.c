// Preloaded, this gives MPI the faults that the environment asks for.
//   LEAK_BYTES     lost at each wait for messages and at each fence
//   FAULT          segv, abort or error in MPI_Irecv or MPI_Put; or drop, which loses each put
//   FAULT_CALL     put, or direct for the receives that follow the doctor's trial of staging
//   FAULT_RANK     the only rank that meets the fault
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static bool is(const char *variable, const char *value) {
  const char *found = getenv(variable);
  return found && strcmp(found, value) == 0;
}

static long number(const char *variable, long otherwise) {
  const char *found = getenv(variable);
  return found ? strtol(found, NULL, 10) : otherwise;
}

static void leak(void) {
  const size_t bytes = (size_t)number("LEAK_BYTES", 0);
  if (!bytes) return;
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE;
  if (mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED) abort();
}

// Returns whether to skip the call.
static bool meet_fault(const char *call) {
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (!is("FAULT_CALL", call) || number("FAULT_RANK", rank) != rank) return false;
  if (is("FAULT", "segv")) raise(SIGSEGV);
  if (is("FAULT", "abort")) abort();
  if (is("FAULT", "error")) MPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_BUFFER);
  return true;
}

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status statuses[]) {
  leak();
  return PMPI_Waitall(count, requests, statuses);
}

int MPI_Win_fence(int promises, MPI_Win window) {
  leak();
  return PMPI_Win_fence(promises, window);
}

// The doctor tries staging first, and restores the error handler after each trial.
static bool past_first_trial;

int MPI_Comm_set_errhandler(MPI_Comm communicator, MPI_Errhandler handler) {
  past_first_trial =
      past_first_trial || (communicator == MPI_COMM_WORLD && handler == MPI_ERRORS_ARE_FATAL);
  return PMPI_Comm_set_errhandler(communicator, handler);
}

int MPI_Irecv(void *buffer, int count, MPI_Datatype type, int source, int tag,
              MPI_Comm communicator, MPI_Request *request) {
  if (past_first_trial) meet_fault("direct");
  return PMPI_Irecv(buffer, count, type, source, tag, communicator, request);
}

int MPI_Put(const void *buffer, int count, MPI_Datatype type, int target, MPI_Aint place,
            int target_count, MPI_Datatype target_type, MPI_Win window) {
  if (meet_fault("put")) return MPI_SUCCESS;
  return PMPI_Put(buffer, count, type, target, place, target_count, target_type, window);
}
