// One histogram of one species: its bins, and the way of its counts from the device to a file.
//
// A rank counts on its device only the rows that its own range of x can reach. It then sends them
// to their homes: equal shares of the rows, which stay put however the cuts or the shock move, so
// that sums over many steps can build up there.
#pragma once

#include "base/staging.h"
#include "diagnostics/binning.h"
#include "diagnostics/openpmd.h"
#include "diagnostics/tracker.h"

// What the sums at home are made of.
typedef struct {
  int64_t samples;    // steps
  int64_t outside[2]; // particles below and above the range
} Gathered;

typedef struct {
  HistogramDeck deck;
  int species;
  Binning binning; // of the latest count
  double *edges;   // on the device, for both axes
  Rows home;
  int64_t *sums; // of the home rows
  Gathered gathered;
} Histogram;

// Room that a histogram needs, in 64-bit words.
typedef struct {
  int64_t counts, edges, sums;
} HistogramRoom;

// Sets `home`. The caller provides the room.
HistogramRoom histogram_plan(Histogram *histogram, const Simulation *simulation);

int64_t histogram_bins(const HistogramDeck *deck);
int64_t histogram_first_home_bin(const Histogram *histogram);
int64_t histogram_home_bins(const Histogram *histogram);
// In a file: half the bytes, unless a bin might then overflow.
size_t histogram_count_size(const HistogramDeck *histogram, const Deck *deck);

// Readies `binning`, with zero counts, for the present step and ranges.
void histogram_aim(Histogram *histogram, const Simulation *simulation, const Shock *shock,
                   const Staging *staging);

void histogram_clear_sums(Histogram *histogram);

// Collective. Adds the latest counts of all ranks to the sums.
void histogram_gather(Histogram *histogram, const Domain *domain, const Staging *staging);

// Collective. Writes the sums as a mesh.
void histogram_write(const Histogram *histogram, Dump *dump, const Staging *staging);
