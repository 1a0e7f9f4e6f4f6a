// The job's ranks, and reductions of one number over all of them.
// MPI errors are fatal by default, so calls on communicators go unchecked.
#pragma once

#include <mpi.h>
#include <stdint.h>

static inline int this_rank(void) {
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

static inline int rank_count(void) {
  int count;
  MPI_Comm_size(MPI_COMM_WORLD, &count);
  return count;
}

static inline int64_t ranks_reduce(int64_t value, MPI_Op operation) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, operation, MPI_COMM_WORLD);
  return value;
}

static inline int64_t ranks_sum(int64_t value) { return ranks_reduce(value, MPI_SUM); }
static inline int64_t ranks_min(int64_t value) { return ranks_reduce(value, MPI_MIN); }
static inline int64_t ranks_max(int64_t value) { return ranks_reduce(value, MPI_MAX); }

// The sum over the ranks below this one.
static inline int64_t ranks_sum_before(int64_t value) {
  int64_t sum;
  MPI_Scan(&value, &sum, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  return sum - value;
}
