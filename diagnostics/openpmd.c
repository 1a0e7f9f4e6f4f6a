#include "diagnostics/openpmd.h"

#include "diagnostics/entity_view.h"

#include <inttypes.h>
#include <string.h>

// CODATA 2022, in SI units.
static const double LIGHT_SPEED = 299792458.0;
static const double ELECTRON_MASS = 9.1093837139e-31;
static const double ELEMENTARY_CHARGE = 1.602176634e-19;
static const double VACUUM_PERMITTIVITY = 8.8541878188e-12;

static const char *axis_name(int axis) { return axis == 0 ? "x" : axis == 1 ? "y" : "z"; }

// One of our units in SI: a factor, and the powers of m, kg, s, A, K, mol and cd.
typedef struct {
  double factor;
  double powers[7];
} SiUnit;

// The deck's unit of length: skindepth0 of them make c / omega_p for electrons of density n0.
static double metres_per_length(const Deck *deck) {
  const double plasma_frequency =
      ELEMENTARY_CHARGE * sqrt(deck->density_si / (VACUUM_PERMITTIVITY * ELECTRON_MASS));
  return LIGHT_SPEED / plasma_frequency / deck->skindepth0;
}

static SiUnit si_unit(const Deck *deck, Unit unit) {
  const double c = LIGHT_SPEED, m0 = ELECTRON_MASS, q0 = ELEMENTARY_CHARGE, n0 = deck->density_si;
  const double length = metres_per_length(deck);
  const double B0 = m0 * c / (q0 * deck->larmor0 * length);
  const SiUnit units[] = {
      [UNIT_ONE] = {1, {0}},
      [UNIT_LENGTH] = {length, {1}},
      [UNIT_E] = {c * B0, {1, 1, -3, -1}},
      [UNIT_B] = {B0, {0, 1, -2, -1}},
      [UNIT_CURRENT_DENSITY] = {q0 * n0 * c, {-2, 0, 0, 1}},
      [UNIT_DIV_E] = {c * B0 / length, {0, 1, -3, -1}},
      [UNIT_NUMBER_DENSITY] = {n0, {-3}},
      [UNIT_MASS_DENSITY] = {m0 * n0, {-3, 1}},
      [UNIT_CHARGE_DENSITY] = {q0 * n0, {-3, 0, 1, 1}},
      [UNIT_ENERGY_DENSITY] = {n0 * m0 * c * c, {-1, 1, -2}},
      [UNIT_VELOCITY] = {c, {1, 0, -1}},
      [UNIT_ENERGY] = {m0 * c * c, {2, 1, -2}},
  };
  return units[unit];
}

StepFiles dump_files(const char *folder, const char *series) {
  return (StepFiles){path_of("%s/%s", folder, series), series};
}

void dump_open(Dump *dump, const Deck *deck, const char *folder, const char *series, int64_t step) {
  char text[64];
  const StepFiles files = dump_files(folder, series);
  dump->deck = deck;
  dump->series = series;
  hdf5_create(&dump->file, step_file(&files, step).text);

  const Node root = dump->file.root;
  const uint32_t no_extension = 0;
  attribute_text(root, "openPMD", "1.1.0");
  attribute_scalar(root, "openPMDextension", VALUE_U32, &no_extension);
  attribute_text(root, "software", "Foreshock");
  attribute_text(root, "basePath", "/data/%T/");
  attribute_text(root, "iterationEncoding", "fileBased");
  snprintf(text, sizeof text, "%s.%%08T.h5", series);
  attribute_text(root, "iterationFormat", text);

  const Node data = group_open(root, "data");
  snprintf(text, sizeof text, "%" PRId64, step);
  dump->iteration = group_open(data, text);
  group_close(data);
  attribute_real(dump->iteration, "time", (double)step * deck->dt);
  attribute_real(dump->iteration, "dt", deck->dt);
  attribute_real(dump->iteration, "timeUnitSI", metres_per_length(deck) / LIGHT_SPEED);
  entity_view_start(dump, step);
}

void dump_close(Dump *dump) {
  // The standard allows each path only in a file that has the group.
  const Node root = dump->file.root;
  if (node_has(dump->iteration, "meshes")) attribute_text(root, "meshesPath", "meshes/");
  if (node_has(dump->iteration, "particles")) attribute_text(root, "particlesPath", "particles/");
  group_close(dump->iteration);
  hdf5_close(&dump->file);
}

static void describe_record(Node record, const SiUnit *unit, double time_offset) {
  attribute_array(record, "unitDimension", VALUE_F64, 7, unit->powers);
  attribute_real(record, "timeOffset", time_offset);
}

// openPMD 1.1 has one unit for all the axes of a mesh, so a histogram's axes are left unscaled.
static double grid_unit(const Deck *deck, const Mesh *mesh) {
  for (int axis = 0; axis < mesh->rank; axis++)
    if (strcmp(mesh->axis[axis], axis_name(axis)) != 0) return 1;
  return metres_per_length(deck);
}

static void describe_mesh_record(Node record, const Deck *deck, const Mesh *mesh) {
  const SiUnit unit = si_unit(deck, mesh->unit);
  describe_record(record, &unit, mesh->time_offset);
  attribute_text(record, "geometry", "cartesian");
  attribute_text(record, "dataOrder", "C");
  attribute_texts(record, "axisLabels", mesh->rank, mesh->axis);
  attribute_array(record, "gridGlobalOffset", VALUE_F64, mesh->rank, mesh->offset);
  attribute_array(record, "gridSpacing", VALUE_F64, mesh->rank, mesh->spacing);
  attribute_real(record, "gridUnitSI", grid_unit(deck, mesh));
}

Dataset dump_mesh(Dump *dump, const Mesh *mesh) {
  const Node meshes = group_open(dump->iteration, "meshes");
  Dataset dataset;
  if (mesh->component) {
    const bool first_component = !node_has(meshes, mesh->record);
    const Node record = group_open(meshes, mesh->record);
    if (first_component) describe_mesh_record(record, dump->deck, mesh);
    dataset = dataset_create(record, mesh->component, mesh->type, mesh->rank, mesh->shape);
    group_close(record);
  } else {
    dataset = dataset_create(meshes, mesh->record, mesh->type, mesh->rank, mesh->shape);
    describe_mesh_record(dataset.node, dump->deck, mesh);
  }
  group_close(meshes);
  attribute_real(dataset.node, "unitSI", si_unit(dump->deck, mesh->unit).factor);
  attribute_array(dataset.node, "position", VALUE_F64, mesh->rank, mesh->position);
  entity_view_mesh(dump, mesh, &dataset);
  return dataset;
}

typedef struct {
  const char *name;
  SiUnit unit;
  double time_offset;
} ParticleRecord;

static void create_vector(Node species, int64_t count, ParticleRecord record, ValueType type,
                          int components, Dataset *datasets) {
  const Node group = group_open(species, record.name);
  describe_record(group, &record.unit, record.time_offset);
  for (int axis = 0; axis < components; axis++) {
    datasets[axis] = dataset_create(group, axis_name(axis), type, 1, &count);
    attribute_real(datasets[axis].node, "unitSI", record.unit.factor);
  }
  group_close(group);
}

// Entity's reader needs the whole place in `position`, so every axis shares one column of zeros.
static Dataset create_offset(Node species, int64_t count, const SiUnit *length, int dim) {
  Dataset zeros;
  create_vector(species, count, (ParticleRecord){"positionOffset", *length, 0}, VALUE_F32, 1,
                &zeros);
  const Node group = group_open(species, "positionOffset");
  for (int axis = 1; axis < dim; axis++) node_link(group, axis_name(axis), zeros.node);
  group_close(group);
  return zeros;
}

static void create_tracks(SpeciesDump *datasets, Node species, const Deck *deck, int64_t count,
                          ValueType real_type) {
  const SiUnit one = si_unit(deck, UNIT_ONE);
  datasets->id = dataset_create(species, "id", VALUE_U64, 1, &count);
  describe_record(datasets->id.node, &one, 0);
  attribute_real(datasets->id.node, "unitSI", 1);
  create_vector(species, count, (ParticleRecord){"E", si_unit(deck, UNIT_E), 0}, real_type, 3,
                datasets->field[0]);
  create_vector(species, count, (ParticleRecord){"B", si_unit(deck, UNIT_B), 0}, real_type, 3,
                datasets->field[1]);
}

static void write_constant(Node species, int64_t count, ParticleRecord record, double value) {
  const Node group = group_open(species, record.name);
  describe_record(group, &record.unit, record.time_offset);
  attribute_real(group, "unitSI", record.unit.factor);
  attribute_real(group, "value", value);
  attribute_array(group, "shape", VALUE_U64, 1, &count);
  group_close(group);
}

SpeciesDump dump_species(Dump *dump, int species, int64_t count, ValueType real_type,
                         double weight) {
  const Deck *deck = dump->deck;
  const SpeciesDeck *kind = &deck->species[species];
  const SiUnit length = si_unit(deck, UNIT_LENGTH);
  const SiUnit momentum = {kind->mass * ELECTRON_MASS * LIGHT_SPEED, {1, 1, -1}};
  const SiUnit mass = {ELECTRON_MASS, {0, 1}}, charge = {ELEMENTARY_CHARGE, {0, 0, 1, 1}};
  // Real particles in a cell at density n0, per metre of each absent axis.
  const SiUnit per_cell = {deck->density_si * pow(deck->dx * length.factor, deck->dim),
                           {deck->dim - 3}};

  char name[32];
  snprintf(name, sizeof name, "species_%d", species + 1);
  const Node particles = group_open(dump->iteration, "particles");
  const Node group = group_open(particles, name);
  attribute_text(group, "label", kind->label);
  write_constant(group, count, (ParticleRecord){"mass", mass, 0}, kind->mass);
  write_constant(group, count, (ParticleRecord){"charge", charge, 0}, kind->charge);
  write_constant(group, count, (ParticleRecord){"weighting", per_cell, 0}, weight);

  SpeciesDump result = {0};
  create_vector(group, count, (ParticleRecord){"position", length, 0}, VALUE_F64, deck->dim,
                result.position);
  result.offset = create_offset(group, count, &length, deck->dim);
  create_vector(group, count, (ParticleRecord){"momentum", momentum, -deck->dt / 2}, real_type, 3,
                result.momentum);
  if (kind->tracking) create_tracks(&result, group, deck, count, real_type);
  entity_view_species(dump, species, count, &result);
  group_close(group);
  group_close(particles);
  return result;
}

void dump_species_close(SpeciesDump *species) {
  Dataset *const columns = (Dataset *)species;
  for (size_t k = 0; k < sizeof *species / sizeof *columns; k++)
    if (columns[k].rank) dataset_close(&columns[k]);
}
