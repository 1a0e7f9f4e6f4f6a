#include "diagnostics/history.h"

#include "base/files.h"
#include "base/ranks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_COLUMNS = MAX_QUANTITIES + 4 * MAX_SPECIES + 32, MAX_COLUMN_TEXT = 40 };

// Each cell ends in a comma.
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

static Path history_path(const char *folder) { return path_of("%s/history.csv", folder); }

static const char *next_cell(const char *cell) { return strchr(cell, ',') + 1; }

// Which of a header's names is the one that starts at `name`; -1 if none is.
static int column_named(const Line *header, const char *name) {
  int column = 0;
  for (const char *cell = header->text; *cell; cell = next_cell(cell), column++)
    if (strncmp(cell, name, (size_t)(next_cell(name) - name)) == 0) return column;
  return -1;
}

static void add_cell(Line *line, const char *cell) {
  const int length = (int)(next_cell(cell) - cell);
  if (line->length + length >= (int)sizeof line->text)
    fail_alone("history.csv has too many columns; move it away, then continue with --restart");
  line->length += sprintf(line->text + line->length, "%.*s", length, cell);
}

// Empty if the file has no whole line.
static Line read_header(int file) {
  Line header = {0};
  const ssize_t size = pread(file, header.text, sizeof header.text - 1, 0);
  const char *end = size > 0 ? strchr(header.text, '\n') : NULL;
  header.length = end ? (int)(end - header.text) + 1 : 0;
  if (end) header.text[header.length - 1] = ',';
  header.text[header.length] = '\0';
  return header;
}

typedef struct {
  FILE *old;
  Line header;
  int new_columns;
} Widening;

static void print_widened(FILE *file, const void *subject) {
  const Widening *widening = subject;
  fprintf(file, "%.*s\n", widening->header.length - 1, widening->header.text);
  bool in_rows = false;
  for (int c; (c = fgetc(widening->old)) != EOF; in_rows |= c == '\n') {
    for (int k = 0; in_rows && c == '\n' && k < widening->new_columns; k++) fputs(",nan", file);
    if (in_rows) fputc(c, file);
  }
}

// A restart may ask for other columns than the file has. The file then gets the columns of both,
// with nan where there is no value, and the table is put in the file's order.
static bool fit_to_file(const char *path, Table *table) {
  const int file = open(path, O_RDONLY);
  if (file < 0) return errno == ENOENT;
  Widening widening = {.header = read_header(file)};
  close(file);
  if (widening.header.length == 0 || strcmp(widening.header.text, table->header.text) == 0)
    return true;

  for (const char *name = table->header.text; *name; name = next_cell(name))
    if (column_named(&widening.header, name) < 0) {
      add_cell(&widening.header, name);
      widening.new_columns++;
    }
  Line row = {0};
  for (const char *name = widening.header.text; *name; name = next_cell(name)) {
    const int column = column_named(&table->header, name);
    const char *cell = column < 0 ? "nan," : table->row.text;
    for (int k = 0; k < column; k++) cell = next_cell(cell);
    add_cell(&row, cell);
  }
  table->row = row;
  if (widening.new_columns == 0) return true;

  widening.old = fopen(path, "r");
  if (!widening.old) return false;
  const bool written = file_write_whole(path, print_widened, &widening);
  return fclose(widening.old) == 0 && written;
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
  add_column(&table, "energy_escaped", -1, census->energy_escaped);
  add_column(&table, "energy_poynting", -1, census->energy_poynting);
  add_column(&table, "energy_absorbed", -1, census->energy_absorbed);
  add_column(&table, "energy_error", -1, state->energy_error);
  if (deck_drives_shock(deck)) {
    add_column(&table, "shock_position", -1, shock_position(&state->shock, deck));
    add_column(&table, "shock_speed", -1, state->shock.speed);
    add_column(&table, "shock_compression", -1, state->shock.compression);
  }
  if (deck_has_window(deck)) {
    add_column(&table, "window_start", -1, deck_box_start(deck, 0));
    add_column(&table, "energy_dropped", -1, census->energy_dropped);
  }
  add_column(&table, "load_imbalance", -1, census->load_imbalance);
  add_column(&table, "rss_bytes", -1, (double)state->footprint.resident);
  add_column(&table, "device_bytes", -1, (double)state->footprint.device);
  add_column(&table, "planned_bytes", -1, (double)state->footprint.planned);
  add_column(&table, "node_available_bytes", -1, (double)state->footprint.node_available);
  for (int q = 0; q < deck->stats.quantities.count; q++) {
    const Quantity *quantity = &deck->stats.quantities.item[q];
    add_column(&table, quantity->name, -1, census_quantity(census, simulation, staging, quantity));
  }

  const Path path = history_path(folder);
  const bool failed =
      this_rank() == 0 && !(fit_to_file(path.text, &table) && append_row(path.text, &table));
  fail_if_any(failed, CANNOT_WRITE, path.text, strerror(errno));
}

void history_flush(const char *folder) {
  const Path path = history_path(folder);
  const bool failed = this_rank() == 0 && !file_flush(path.text) && errno != ENOENT;
  fail_if_any(failed, CANNOT_WRITE, path.text, strerror(errno));
}

// Where the last whole row of a step up to `last_step` ends; 0 if there is no such row.
static off_t end_of_rows(FILE *file, int64_t last_step) {
  Line line;
  off_t end = 0;
  if (!fgets(line.text, sizeof line.text, file)) return end;
  while (fgets(line.text, sizeof line.text, file) && strchr(line.text, '\n')) {
    char *rest;
    if (strtoll(line.text, &rest, 10) > last_step || *rest != ',') break;
    end = ftello(file);
  }
  return end;
}

bool history_rewind(const char *folder, int64_t last_step) {
  const Path path = history_path(folder);
  FILE *file = this_rank() == 0 ? fopen(path.text, "a+") : NULL;
  if (file) rewind(file);
  const off_t end = file ? end_of_rows(file, last_step) : 0;
  bool done = file && !ferror(file) && ftruncate(fileno(file), end) == 0;
  if (file) done &= fclose(file) == 0;
  fail_if_any(this_rank() == 0 && !done, CANNOT_WRITE, path.text, strerror(errno));
  return ranks_max(end) > 0;
}
