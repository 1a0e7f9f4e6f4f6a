#include "diagnostics/entity_view.h"

#include "base/ranks.h"
#include "base/types.h"

#include <string.h>

static bool series_is(const Dump *dump, const char *name) {
  return strcmp(dump->series, name) == 0;
}

static Node open_view(const Dump *dump) { return group_open(dump->file.root, "Step0"); }

// Evenly spaced values, or 10 to their power. The ranks share the work.
static void write_ramp(Node view, const char *name, int64_t count, double first, double spacing,
                       bool exponents) {
  enum { PIECE = 4096 };
  double values[PIECE];
  Dataset dataset = dataset_create(view, name, VALUE_F64, 1, &count);
  for (int64_t start = (int64_t)PIECE * this_rank(); start < count;
       start += (int64_t)PIECE * rank_count()) {
    const int64_t length = min_long(count - start, PIECE);
    for (int k = 0; k < length; k++) {
      const double value = first + (double)(start + k) * spacing;
      values[k] = exponents ? pow(10, value) : value;
    }
    dataset_write_alone(&dataset, &start, &length, values);
  }
  dataset_close(&dataset);
}

void entity_view_start(const Dump *dump, int64_t step) {
  if (!series_is(dump, "fields") && !series_is(dump, "particles") && !series_is(dump, "spectra"))
    return;
  const Node view = open_view(dump);
  attribute_text(dump->file.root, "Coordinates", "cart");
  attribute_int(dump->file.root, "LayoutRight", 1);
  scalar_dataset(view, "Step", VALUE_I64, &step);
  scalar_dataset(view, "Time", VALUE_F64, &(double){(double)step * dump->deck->dt});
  group_close(view);
}

static void link_field(Node view, const Mesh *mesh, const Dataset *dataset) {
  for (int a = node_has(view, "X1") ? mesh->rank : 0; a < mesh->rank; a++) {
    const double low = mesh->offset[a], spacing = mesh->spacing[a];
    write_ramp(view, path_of("X%d", a + 1).text, mesh->shape[a], low + spacing / 2, spacing, false);
    write_ramp(view, path_of("X%de", a + 1).text, mesh->shape[a] + 1, low, spacing, false);
  }
  const Path name = mesh->component ? path_of("f%s%d", mesh->record, 1 + mesh->component[0] - 'x')
                                    : path_of("f%s", mesh->record);
  node_link(view, name.text, dataset->node);
}

void entity_view_mesh(const Dump *dump, const Mesh *mesh, const Dataset *dataset) {
  static const char prefix[] = "spectrum";
  // Only those of the whole box: the prefix, an underscore and the species.
  const bool spectrum =
      series_is(dump, "spectra") && strcspn(mesh->record, "0123456789") == sizeof prefix;
  if (!spectrum && !series_is(dump, "fields")) return;
  const Node view = open_view(dump);
  if (spectrum && !node_has(view, "sEbn"))
    write_ramp(view, "sEbn", mesh->shape[0] + 1, mesh->offset[0], mesh->spacing[0],
               dump->deck->spectra.log_bins);
  if (spectrum)
    node_link(view, path_of("sN%s", mesh->record + strlen(prefix)).text, dataset->node);
  else
    link_field(view, mesh, dataset);
  group_close(view);
}

void entity_view_species(const Dump *dump, int species, int64_t count, SpeciesDump *datasets) {
  const Node view = open_view(dump);
  const int s = species + 1;
  datasets->weight = dataset_create(view, path_of("pW_%d", s).text, VALUE_F32, 1, &count);
  for (int a = 0; a < 3; a++) {
    if (a < dump->deck->dim)
      node_link(view, path_of("pX%d_%d", a + 1, s).text, datasets->position[a].node);
    node_link(view, path_of("pU%d_%d", a + 1, s).text, datasets->momentum[a].node);
  }
  if (dump->deck->species[species].tracking)
    node_link(view, path_of("pIDX_%d", s).text, datasets->id.node);
  group_close(view);
}
