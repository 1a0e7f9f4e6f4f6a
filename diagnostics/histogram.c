#include "diagnostics/histogram.h"

#include "base/ranks.h"

#include <string.h>

enum { TAG_HISTOGRAM = 4096 }; // apart from those of the exchange

// Bins.

static int columns_of(const HistogramDeck *deck) {
  return deck->axis_count == 2 ? (int)deck->bins[1] : 1;
}

int64_t histogram_bins(const HistogramDeck *deck) { return deck->bins[0] * columns_of(deck); }

static bool is_place(const HistogramDeck *deck, int a) { return deck->variable[a] <= VARIABLE_Z; }

// The bins are even in this function of the variable.
static double on_scale(const HistogramDeck *deck, int a, double value) {
  if (deck->scale[a] == SCALE_LINEAR) return value;
  return deck->scale[a] == SCALE_LOG ? log10(value) : asinh(value / deck->linear_width);
}

static double spacing_on_scale(const HistogramDeck *deck, int a) {
  return (on_scale(deck, a, deck->range[a][1]) - on_scale(deck, a, deck->range[a][0])) /
         (double)deck->bins[a];
}

static double edge_of(const HistogramDeck *deck, int a, int edge) {
  if (edge == 0 || edge == deck->bins[a]) return deck->range[a][edge > 0];
  const double scaled = on_scale(deck, a, deck->range[a][0]) + edge * spacing_on_scale(deck, a);
  if (deck->scale[a] == SCALE_LINEAR) return scaled;
  return deck->scale[a] == SCALE_LOG ? pow(10, scaled) : deck->linear_width * sinh(scaled);
}

// See BinAxis.
static double key_of(Variable variable, double value) {
  if (variable == VARIABLE_ENERGY) return value * (value + 2);
  if (variable == VARIABLE_PITCH_ANGLE) return -cos(value * acos(-1) / 180);
  return variable_is_magnitude(variable) ? value * value : value;
}

static bool has_even_keys(const HistogramDeck *deck, int a) {
  return deck->scale[a] == SCALE_LINEAR && !variable_is_magnitude(deck->variable[a]);
}

// Lengths in a deck are decimal fractions, which a whole number of cells may miss by rounding.
static double in_cells(const Deck *deck, double length) {
  const double cells = length / deck->dx;
  return fabs(cells - round(cells)) < 1e-6 ? round(cells) : cells;
}

static bool has_window(const HistogramDeck *deck) { return deck->window[0] < deck->window[1]; }

// In cells.
static double window_end(const HistogramDeck *histogram, const Deck *deck, int front, int side) {
  if (!has_window(histogram)) return side ? (double)deck->resolution[0] : 0;
  if (histogram->follow_shock) return front + in_cells(deck, histogram->window[side]);
  return in_cells(deck, histogram->window[side] - deck_box_start(deck, 0));
}

static BinAxis aim_axis(const Histogram *histogram, int a, const Deck *run, double *edges,
                        const Staging *staging) {
  const HistogramDeck *deck = &histogram->deck;
  const Variable variable = deck->variable[a];
  double end[2];
  for (int side = 0; side < 2; side++) {
    const double value = deck->range[a][side];
    end[side] = variable == VARIABLE_X ? histogram->binning.window[side]
                : is_place(deck, a)    ? in_cells(run, value - run->extent[variable][0])
                                       : key_of(variable, value);
  }
  const int bins = (int)deck->bins[a];
  const double span = end[1] - end[0];
  BinAxis axis = {variable, bins, end[0], end[1], span / bins, bins / span, NULL};
  if (has_even_keys(deck, a)) return axis;
  double *keys = (double *)staging->host;
  for (int k = 0; k <= bins; k++) keys[k] = key_of(variable, edge_of(deck, a, k));
  device_copy(edges, keys, (size_t)(bins + 1) * sizeof(double));
  axis.edges = edges;
  return axis;
}

static double frame_velocity(Frame frame, const Deck *deck, const Shock *shock) {
  const Setup setup = deck_setup(deck);
  if (frame == FRAME_UPSTREAM) return -upstream_speed(&setup);
  return frame == FRAME_SHOCK ? shock->speed : 0;
}

void histogram_aim(Histogram *histogram, const Simulation *simulation, const Shock *shock,
                   const Staging *staging) {
  const HistogramDeck *deck = &histogram->deck;
  const Box *own = &simulation->domain.grid.own;
  Binning *binning = &histogram->binning;
  binning->axis_count = deck->axis_count;
  binning->columns = columns_of(deck);
  binning->boost = boost_to(frame_velocity(deck->frame, simulation->deck, shock), 0, 0);
  for (int side = 0; side < 2; side++)
    binning->window[side] = window_end(deck, simulation->deck, shock->front, side);
  double *edges = histogram->edges;
  for (int a = 0; a < deck->axis_count; a++) {
    binning->axis[a] = aim_axis(histogram, a, simulation->deck, edges, staging);
    binning->needs_field |= deck->variable[a] >= VARIABLE_U_PARALLEL;
    if (binning->axis[a].edges) edges += deck->bins[a] + 1;
  }
  const Rows rows = binning_rows(binning, own->lo[0], own->hi[0]);
  binning->first_row = rows.first;
  device_zero(binning->counts,
              (size_t)(rows.end - rows.first) * (size_t)binning->columns * sizeof(int64_t));
  device_zero(binning->outliers, sizeof(Outliers));
}

// Homes.

// A small histogram has few homes, and so takes few messages.
static Rows home_rows(const HistogramDeck *deck, const Domain *domain, int rank) {
  enum { FEWEST_BINS = 8192 };
  const int ranks = domain->ranks[0] * domain->ranks[1] * domain->ranks[2];
  const int64_t rows = deck->bins[0];
  const int64_t share = max_long(divide_up(rows, ranks), divide_up(FEWEST_BINS, columns_of(deck)));
  return (Rows){(int)min_long(rank * share, rows), (int)min_long((rank + 1) * share, rows)};
}

int64_t histogram_first_home_bin(const Histogram *histogram) {
  return (int64_t)histogram->home.first * columns_of(&histogram->deck);
}

int64_t histogram_home_bins(const Histogram *histogram) {
  return (int64_t)(histogram->home.end - histogram->home.first) * columns_of(&histogram->deck);
}

HistogramRoom histogram_plan(Histogram *histogram, const Simulation *simulation) {
  const HistogramDeck *deck = &histogram->deck;
  const Domain *domain = &simulation->domain;
  histogram->home = home_rows(deck, domain, domain_rank_at(domain, domain->place));
  HistogramRoom room = {histogram_bins(deck), 0, histogram_home_bins(histogram)};
  for (int a = 0; a < deck->axis_count; a++)
    room.edges += has_even_keys(deck, a) ? 0 : deck->bins[a] + 1;
  if (deck->variable[0] != VARIABLE_X) return room;

  const Box widest = domain_box_at(&domain->widest, domain->place);
  const double cells =
      window_end(deck, simulation->deck, 0, 1) - window_end(deck, simulation->deck, 0, 0);
  // Two more for rows that the cuts pass through, and one for rounding.
  const double rows = box_size(&widest, 0) * (double)deck->bins[0] / cells + 3;
  room.counts = (int64_t)fmin(rows, (double)deck->bins[0]) * columns_of(deck);
  return room;
}

void histogram_clear_sums(Histogram *histogram) {
  memset(histogram->sums, 0, (size_t)histogram_home_bins(histogram) * sizeof(int64_t));
  histogram->gathered = (Gathered){0};
}

// The bins, numbered through the whole histogram, that one rank has counted for another's home.
typedef struct {
  int64_t first, end;
} Parcel;

static Parcel parcel_between(const Histogram *histogram, const Domain *domain, int from, int to) {
  const int *cut = domain->cuts.at[0] + from / (domain->ranks[1] * domain->ranks[2]);
  const Rows counted = binning_rows(&histogram->binning, cut[0], cut[1]);
  const Rows home = home_rows(&histogram->deck, domain, to);
  const int64_t columns = histogram->binning.columns;
  return (Parcel){max_int(counted.first, home.first) * columns,
                  min_int(counted.end, home.end) * columns};
}

static void add_counts(int64_t *restrict sums, const int64_t *restrict counts, int size) {
  for (int k = 0; k < size; k++) sums[k] += counts[k];
}

// Every rank sends to the one `shift` places on, in pieces small enough to stay in the cache.
static void pass_parcels(Histogram *histogram, const Domain *domain, int shift,
                         const Staging *staging) {
  enum { PIECE = LEAST_STAGING_BYTES / 2 / sizeof(int64_t) };
  const Binning *binning = &histogram->binning;
  const int64_t columns = binning->columns;
  const int rank = this_rank(), ranks = rank_count();
  const int to = (rank + shift) % ranks, from = (rank + ranks - shift) % ranks;
  Parcel out = parcel_between(histogram, domain, rank, to);
  Parcel in = parcel_between(histogram, domain, from, rank);
  int64_t *sent = (int64_t *)staging->host, *received = shift ? sent + PIECE : sent;
  for (; out.first < out.end || in.first < in.end; out.first += PIECE, in.first += PIECE) {
    const int sending = (int)max_long(min_long(out.end - out.first, PIECE), 0);
    const int receiving = (int)max_long(min_long(in.end - in.first, PIECE), 0);
    if (sending)
      device_copy(sent, binning->counts + (out.first - binning->first_row * columns),
                  (size_t)sending * sizeof(int64_t));
    if (shift)
      MPI_Sendrecv(sent, sending, MPI_INT64_T, sending ? to : MPI_PROC_NULL, TAG_HISTOGRAM,
                   received, receiving, MPI_INT64_T, receiving ? from : MPI_PROC_NULL,
                   TAG_HISTOGRAM, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (receiving)
      add_counts(histogram->sums + (in.first - histogram_first_home_bin(histogram)), received,
                 receiving);
  }
}

void histogram_gather(Histogram *histogram, const Domain *domain, const Staging *staging) {
  for (int shift = 0; shift < rank_count(); shift++)
    pass_parcels(histogram, domain, shift, staging);
  Outliers outliers;
  device_copy(&outliers, histogram->binning.outliers, sizeof outliers);
  for (int side = 0; side < 2; side++)
    histogram->gathered.outside[side] += ranks_sum(outliers.outside[side]);
  histogram->gathered.samples++;
}

// Files.

size_t histogram_count_size(const HistogramDeck *histogram, const Deck *deck) {
  return most_particles(deck, deck->steps) * (double)histogram->average_steps < 0x1p31 ? 4 : 8;
}

static void write_sums(const Histogram *histogram, Dataset *dataset, const Staging *staging) {
  const int columns = histogram->binning.columns;
  const Box home = {{histogram->home.first, 0, 0}, {histogram->home.end, columns, 1}};
  const int64_t *sums = histogram->sums;
  uint32_t *narrow = (uint32_t *)staging->host;
  for (int64_t index = 0;; index++) {
    const Box piece = box_piece(&home, staging->bytes / (int64_t)sizeof *narrow, index);
    const int64_t volume = box_volume(&piece);
    if (ranks_max(volume) == 0) return;
    if (dataset->type == VALUE_U32)
      for (int64_t k = 0; k < volume; k++) narrow[k] = (uint32_t)sums[k];
    const int64_t start[2] = {piece.lo[0], piece.lo[1]};
    const int64_t count[2] = {box_size(&piece, 0), volume ? box_size(&piece, 1) : 0};
    dataset_write(dataset, start, count, dataset->type == VALUE_U32 ? (void *)narrow : sums);
    sums += volume;
  }
}

// N, per unit of the mesh's axes other than places, that one count stands for.
static double density_per_count(const Histogram *histogram, const Deck *deck) {
  const Binning *binning = &histogram->binning;
  const double length = (double)deck->resolution[0];
  double cells[3] = {fmin(binning->window[1], length) - fmax(binning->window[0], 0),
                     (double)deck->resolution[1], (double)deck->resolution[2]};
  double counts = deck->ppc0 * (double)histogram->gathered.samples;
  for (int a = 0; a < binning->axis_count; a++) {
    if (is_place(&histogram->deck, a))
      cells[binning->axis[a].variable] = binning->axis[a].width;
    else
      counts *= spacing_on_scale(&histogram->deck, a);
  }
  counts *= cells[0] * cells[1] * cells[2];
  return counts > 0 ? deck->species[histogram->species].weight / counts : 0;
}

static void describe_counts(const Histogram *histogram, const Deck *run, Node node,
                            const Staging *staging) {
  const HistogramDeck *deck = &histogram->deck;
  double window[2], *edges = (double *)staging->host;
  for (int side = 0; side < 2; side++)
    window[side] = deck_box_start(run, 0) + histogram->binning.window[side] * run->dx;
  attribute_int(node, "underflow", histogram->gathered.outside[0]);
  attribute_int(node, "overflow", histogram->gathered.outside[1]);
  attribute_int(node, "samples", histogram->gathered.samples);
  attribute_real(node, "density_per_count", density_per_count(histogram, run));
  attribute_real(node, "frame_velocity", histogram->binning.boost.v[0]);
  attribute_array(node, "window", VALUE_F64, 2, window);
  if (deck->linear_width > 0) attribute_real(node, "linear_width", deck->linear_width);
  for (int a = 0; a < deck->axis_count; a++) {
    if (deck->scale[a] == SCALE_LINEAR) continue;
    for (int k = 0; k <= deck->bins[a]; k++) edges[k] = edge_of(deck, a, k);
    attribute_array(node, path_of("edges_%s", variable_names[deck->variable[a]]).text, VALUE_F64,
                    (int)deck->bins[a] + 1, edges);
  }
}

void histogram_write(const Histogram *histogram, Dump *dump, const Staging *staging) {
  static const char *const prefixes[] = {
      [SCALE_LINEAR] = "", [SCALE_LOG] = "log10_", [SCALE_SIGNED_LOG] = "asinh_"};
  const HistogramDeck *deck = &histogram->deck;
  const Path name = path_of("%s_%d", deck->name, histogram->species + 1);
  char label[2][32];
  Mesh mesh = {.record = name.text,
               .type = histogram_count_size(deck, dump->deck) == 4 ? VALUE_U32 : VALUE_U64,
               .rank = deck->axis_count};
  for (int a = 0; a < deck->axis_count; a++) {
    const bool moves = deck->variable[a] == VARIABLE_X && deck->follow_shock;
    snprintf(label[a], sizeof label[a], "%s%s%s", prefixes[deck->scale[a]],
             variable_names[deck->variable[a]], moves ? "_from_shock" : "");
    mesh.axis[a] = label[a];
    mesh.shape[a] = deck->bins[a];
    mesh.offset[a] = on_scale(deck, a, deck->range[a][0]);
    if (deck->variable[a] == VARIABLE_X && !has_window(deck))
      mesh.offset[a] = deck_box_start(dump->deck, 0);
    mesh.spacing[a] = spacing_on_scale(deck, a);
    mesh.position[a] = 0.5;
  }
  Dataset dataset = dump_mesh(dump, &mesh);
  write_sums(histogram, &dataset, staging);
  describe_counts(histogram, dump->deck, dataset.node, staging);
  dataset_close(&dataset);
}
