#include "diagnostics/history.h"

#include "base/ranks.h"
#include "base/report.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

enum { MAX_COLUMNS = MAX_QUANTITIES + 4 * MAX_SPECIES + 32, MAX_COLUMN_TEXT = 40 };

typedef struct {
  char text[MAX_COLUMNS * MAX_COLUMN_TEXT];
  int length;
} Line;

// The header and a row grow together, so they cannot disagree.
typedef struct {
  Line header, row;
} Table;

// The name gets a suffix where `species` is not negative. Counts are exact up to 10^15.
static void add_column(Table *table, const char *name, int species, double value) {
  Line *header = &table->header, *row = &table->row;
  header->length += species < 0
                        ? sprintf(header->text + header->length, "%s,", name)
                        : sprintf(header->text + header->length, "%s_%d,", name, species + 1);
  row->length += sprintf(row->text + row->length, "%.15g,", value);
}

static bool write_line(int file, Line *line) {
  line->text[line->length - 1] = '\n';
  errno = ENOSPC; // what a short write means
  return write(file, line->text, (size_t)line->length) == line->length;
}

// A row that the disk has no room for is taken back whole.
static bool append_row(const char *path, Table *table) {
  const int file = open(path, O_WRONLY | O_CREAT | O_APPEND, 0666);
  if (file < 0) return false;
  const off_t size = lseek(file, 0, SEEK_END);
  const bool written =
      (size > 0 || write_line(file, &table->header)) && write_line(file, &table->row);
  const bool whole = written || ftruncate(file, size) == 0;
  return close(file) == 0 && whole && written;
}

void history_write(const char *folder, const Census *census, const RunState *state,
                   const Simulation *simulation, const Staging *staging) {
  const Deck *deck = simulation->deck;
  const int species = deck->species_count;
  Table table = {0};
  add_column(&table, "step", -1, (double)simulation->step);
  add_column(&table, "time", -1, (double)simulation->step * deck->dt);
  add_column(&table, "wall_seconds", -1, round(state->wall_seconds * 1e6) / 1e6);
  for (int s = 0; s < species; s++)
    add_column(&table, "particles", s, (double)census->particles[s]);
  add_column(&table, "energy_electric", -1, census->electric);
  add_column(&table, "energy_magnetic", -1, census->magnetic);
  for (int s = 0; s < species; s++) add_column(&table, "energy_kinetic", s, census->kinetic[s]);
  add_column(&table, "gauss_residual", -1, census->gauss_residual);
  for (int s = 0; s < species; s++) add_column(&table, "entered", s, (double)census->entered[s]);
  for (int s = 0; s < species; s++) add_column(&table, "left", s, (double)census->left[s]);
  add_column(&table, "energy_entered", -1, census->energy_entered);
  add_column(&table, "energy_left", -1, census->energy_left);
  add_column(&table, "load_imbalance", -1, census->load_imbalance);
  add_column(&table, "rss_bytes", -1, (double)state->footprint.resident);
  add_column(&table, "device_bytes", -1, (double)state->footprint.device);
  add_column(&table, "planned_bytes", -1, (double)state->footprint.planned);
  add_column(&table, "node_available_bytes", -1, (double)state->footprint.node_available);
  for (int q = 0; q < deck->stats.quantities.count; q++) {
    const Quantity *quantity = &deck->stats.quantities.item[q];
    add_column(&table, quantity->name, -1, census_quantity(census, simulation, staging, quantity));
  }

  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/history.csv", folder);
  const bool failed = this_rank() == 0 && !append_row(path, &table);
  fail_if_any(failed, "cannot write %s: %s. Make room, then continue with --restart", path,
              strerror(errno));
}
