#include "diagnostics/histograms.h"

#include "base/ranks.h"

void histograms_create(Histograms *histograms, Memory *memory, const Simulation *simulation) {
  const Deck *deck = simulation->deck;
  const Box widest = domain_box_at(&simulation->domain.widest, simulation->domain.place);
  // Two more for bins that the cuts pass through, and one to receive a neighbour's part of one.
  const int64_t rows = box_size(&widest, 0) * deck->phase_space.x_bins / deck->resolution[0] + 3;
  const int64_t bins = max_long(deck->phase_space.enable ? rows * 3 * deck->phase_space.u_bins : 0,
                                deck->spectra.enable ? 2 * deck->spectra.n_bins : 0);
  histograms->device_counts = memory_take(memory, PURPOSE_OUTPUT, SPACE_DEVICE, bins, 8);
  histograms->host_counts = memory_take(memory, PURPOSE_OUTPUT, SPACE_PINNED, bins, 8);

  const Setup setup = deck_setup(deck);
  for (int s = 0; s < deck->species_count; s++) {
    const double theta = setup.temperature[s] / setup.mass[s];
    const double spread = sqrt(theta * (1 + 4 * theta) * (1 + deck->drift_ux * deck->drift_ux));
    histograms->half_range[s] = exp2(ceil(log2(fmax(fabs(deck->drift_ux) + 5 * spread, 0x1p-10))));
  }
}

// The bins along x that a rank's particles can fall in, and those it writes.
typedef struct {
  int first, end;
  bool first_is_shared, last_is_shared; // with the slab below, and above
  int write_first, write_end;
} Rows;

static Rows own_rows(const Domain *domain, int x_bins) {
  const Grid *grid = &domain->grid;
  const int lo = grid->own.lo[0], hi = grid->own.hi[0];
  const bool last_slab = domain->place[0] == domain->ranks[0] - 1;
  Rows rows = {.first = x_bin_of(grid, x_bins, lo, 0),
               .end = x_bin_of(grid, x_bins, hi - 1, ONE_CELL - 1) + 1};
  rows.first_is_shared = lo > 0 && x_bin_of(grid, x_bins, lo - 1, ONE_CELL - 1) == rows.first;
  rows.last_is_shared = !last_slab && x_bin_of(grid, x_bins, hi, 0) == rows.end - 1;
  if (domain->place[1] > 0 || domain->place[2] > 0) return rows;
  rows.write_first = rows.first + rows.first_is_shared;
  rows.write_end = last_slab ? x_bins : rows.end;
  return rows;
}

static Outliers count_bins(Binning *binning, const Rows *rows, const Staging *staging) {
  const int64_t row = (int64_t)binning_components(binning) * binning->bins;
  Outliers outliers;
  binning->first_x_bin = rows->first;
  binning->outliers = (Outliers *)staging->device;
  device_zero(binning->outliers, sizeof outliers);
  device_zero(binning->counts, (size_t)((rows->end - rows->first) * row) * sizeof(int64_t));
  bin_particles(binning, store_teams(&binning->store));
  device_copy(&outliers, binning->outliers, sizeof outliers);
  MPI_Allreduce(MPI_IN_PLACE, outliers.outside, 6, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &outliers.largest_outside, 1, MPI_FLOAT, MPI_MAX, MPI_COMM_WORLD);
  return outliers;
}

// Brings the counts to the ranks that write them: across each slab, then down through the cuts.
static void gather_bins(const Binning *binning, const Rows *rows, const Simulation *simulation,
                        int64_t *counts) {
  const Balancer *balancer = &simulation->balancer;
  const int *place = simulation->domain.place;
  const int row = binning_components(binning) * binning->bins;
  const int64_t length = (int64_t)(rows->end - rows->first) * row;
  const bool writer = place[1] == 0 && place[2] == 0;
  device_copy(counts, binning->counts, (size_t)length * sizeof(int64_t));
  for (int64_t start = 0, piece = 1 << 16; start < length; start += piece)
    MPI_Reduce(writer ? MPI_IN_PLACE : counts + start, counts + start,
               (int)min_long(piece, length - start), MPI_INT64_T, MPI_SUM, 0, balancer->slab);
  if (writer && rows->last_is_shared) {
    MPI_Recv(counts + length, row, MPI_INT64_T, place[0] + 1, 0, balancer->row, MPI_STATUS_IGNORE);
    for (int k = 0; k < row; k++) counts[length - row + k] += counts[length + k];
  }
  if (writer && rows->first_is_shared)
    MPI_Send(counts, row, MPI_INT64_T, place[0] - 1, 0, balancer->row);
}

// Half the bytes, unless a bin might then overflow.
static ValueType count_type(const Deck *deck) {
  return most_particles(deck, deck->steps) < 0x1p31 ? VALUE_U32 : VALUE_U64;
}

static size_t count_size(const Deck *deck) { return count_type(deck) == VALUE_U32 ? 4 : 8; }

// Writes one component. A mesh of rank 1 has no axis x.
static Dataset write_bins(Dump *dump, const Mesh *mesh, const Binning *binning, const Rows *rows,
                          const int64_t *counts, int component, const Staging *staging) {
  const int64_t row = (int64_t)binning_components(binning) * binning->bins;
  const Box bins = {{rows->write_first, 0, 0}, {rows->write_end, binning->bins, 1}};
  Dataset dataset = dump_mesh(dump, mesh);
  for (int64_t index = 0;; index++) {
    const Box piece = box_piece(&bins, staging->bytes / (int64_t)count_size(dump->deck), index);
    if (ranks_max(box_volume(&piece)) == 0) return dataset;
    int64_t k = 0;
    for (int x = piece.lo[0]; x < piece.hi[0]; x++)
      for (int bin = piece.lo[1]; bin < piece.hi[1]; bin++, k++) {
        const int64_t at = (x - rows->first) * row + (int64_t)component * binning->bins + bin;
        const int64_t count = x < rows->end ? counts[at] : 0;
        if (mesh->type == VALUE_U32) ((uint32_t *)staging->host)[k] = (uint32_t)count;
        if (mesh->type == VALUE_U64) ((int64_t *)staging->host)[k] = count;
      }
    const int64_t start[2] = {piece.lo[0], piece.lo[1]};
    const int64_t count[2] = {box_size(&piece, 0), k ? box_size(&piece, 1) : 0};
    dataset_write(&dataset, start + 2 - mesh->rank, count + 2 - mesh->rank, staging->host);
  }
}

static void write_histograms(Dump *dump, const Binning *binning, const Rows *rows,
                             const Outliers *outliers, const Histograms *histograms,
                             const Simulation *simulation, const Staging *staging) {
  static const char *const value_axes[] = {"ux", "uy", "uz", "energy", "log10_energy"};
  const Deck *deck = simulation->deck;
  const bool against_x = binning->kind == BIN_MOMENTUM;
  const double cells_per_row = (double)deck->resolution[0] / binning->x_bins;
  const double width = (binning->high - binning->low) / binning->bins;
  const double upstream_per_row =
      deck->ppc0 * cells_per_row * (double)(deck->resolution[1] * deck->resolution[2]);
  gather_bins(binning, rows, simulation, histograms->host_counts);

  for (int c = 0; c < binning_components(binning); c++) {
    char name[32];
    Mesh mesh = {.record = name,
                 .type = count_type(deck),
                 .rank = 1 + against_x,
                 .shape = {binning->x_bins},
                 .axis = {"x"},
                 .offset = {deck->extent[0][0]},
                 .spacing = {cells_per_row * deck->dx},
                 .position = {0.5, 0.5}};
    const int last = mesh.rank - 1;
    mesh.shape[last] = binning->bins;
    mesh.axis[last] = value_axes[against_x ? c : 2 + (int)binning->kind];
    mesh.offset[last] = binning->low;
    mesh.spacing[last] = width;
    snprintf(name, sizeof name, "%s%s_%d", against_x ? "x_" : "spectrum",
             against_x ? mesh.axis[last] : "", binning->species + 1);

    Dataset dataset = write_bins(dump, &mesh, binning, rows, histograms->host_counts, c, staging);
    dataset_attribute_int(&dataset, "underflow", outliers->outside[c][0]);
    dataset_attribute_int(&dataset, "overflow", outliers->outside[c][1]);
    dataset_attribute_real(&dataset, "density_per_count",
                           deck->ppc0 > 0 ? 1 / (upstream_per_row * width) : 0);
    dataset_close(&dataset);
  }
}

void phase_space_write(Dump *dump, Histograms *histograms, const Simulation *simulation,
                       const Staging *staging) {
  const Deck *deck = simulation->deck;
  const bool fixed = deck->phase_space.fixed_range;
  Binning binning = {.grid = simulation->store.grid,
                     .store = simulation->store,
                     .kind = BIN_MOMENTUM,
                     .x_bins = (int)deck->phase_space.x_bins,
                     .bins = (int)deck->phase_space.u_bins,
                     .counts = histograms->device_counts};
  const Rows rows = own_rows(&simulation->domain, binning.x_bins);
  for (; binning.species < deck->species_count; binning.species++) {
    double *half_range = &histograms->half_range[binning.species];
    Outliers outliers = {0};
    do {
      while (*half_range < outliers.largest_outside) *half_range *= 2;
      binning.low = fixed ? deck->phase_space.u_range[0] : -*half_range;
      binning.high = fixed ? deck->phase_space.u_range[1] : *half_range;
      outliers = count_bins(&binning, &rows, staging);
    } while (!fixed && outliers.largest_outside > *half_range);
    write_histograms(dump, &binning, &rows, &outliers, histograms, simulation, staging);
  }
}

void spectra_write(Dump *dump, const Histograms *histograms, const Simulation *simulation,
                   const Staging *staging) {
  const Deck *deck = simulation->deck;
  const bool logarithmic = deck->spectra.log_bins;
  Binning binning = {.grid = simulation->store.grid,
                     .store = simulation->store,
                     .kind = logarithmic ? BIN_LOG_ENERGY : BIN_ENERGY,
                     .x_bins = 1,
                     .bins = (int)deck->spectra.n_bins,
                     .low = logarithmic ? log10(deck->spectra.e_min) : deck->spectra.e_min,
                     .high = logarithmic ? log10(deck->spectra.e_max) : deck->spectra.e_max,
                     .counts = histograms->device_counts};
  const Rows rows = own_rows(&simulation->domain, 1);
  for (; binning.species < deck->species_count; binning.species++) {
    const Outliers outliers = count_bins(&binning, &rows, staging);
    write_histograms(dump, &binning, &rows, &outliers, histograms, simulation, staging);
  }
}

double phase_space_bytes(const Deck *deck) {
  const int64_t bins = deck->phase_space.x_bins * deck->phase_space.u_bins;
  return 3.0 * deck->species_count * (double)bins * (double)count_size(deck);
}

double spectra_bytes(const Deck *deck) {
  return (double)(deck->species_count * deck->spectra.n_bins) * (double)count_size(deck);
}
