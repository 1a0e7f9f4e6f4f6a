// Tries the device's memory, and a transport on the real buffers, with each rank's two neighbours
// in a ring.
#pragma once

#include "exchange/transport.h"

typedef struct {
  bool intact;      // every word arrived as it was sent
  double latency;   // seconds for an exchange of 8 bytes
  double bandwidth; // bytes a second that the slowest rank sends
} Trial;

// Collective. An MPI that is handed memory it cannot use may crash, hang or raise an error. Then
// `last_words` are printed and the job ends with STATUS_FAILED.
Trial trial_run(TransportKind kind, const char *last_words);

// Collective. Bytes a second, read plus written, in a large copy within the slowest rank's device.
double trial_memory_bandwidth(void);
