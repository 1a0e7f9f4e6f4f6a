#include "checkpoint/format.h"

#include "checkpoint/checksum.h"

_Static_assert(sizeof(Supply) == 2 * 8 && sizeof(Flow) == 4 * 8 &&
                   sizeof(Flows) == (MAX_SPECIES * 17 + 9) * 8 && sizeof(Travel) == 3 * 8,
               "new state needs an entry in the header");

const HeaderEntry header_entries[] = {
    {"step", offsetof(Header, step), VALUE_I64, 1, false, 1},
    {"species", offsetof(Header, species), VALUE_I64, 1, false, 1},
    {"edge_origin", offsetof(Header, travel.edge_origin), VALUE_F64, 1, false, 1},
    {"supplied", offsetof(Header, supply.supplied), VALUE_F64, 1, false, 1},
    {"supply_rate", offsetof(Header, supply.rate), VALUE_F64, 1, false, 1},
    {"entered", offsetof(Header, flows.entered), VALUE_I64, 4, true, 1},
    {"left", offsetof(Header, flows.left), VALUE_I64, 4, true, 1},
    {"escaped", offsetof(Header, flows.escaped), VALUE_I64, 1, true, 1},
    {"energetic", offsetof(Header, flows.energetic), VALUE_I64, 4, true, 1},
    {"poynting", offsetof(Header, flows.poynting), VALUE_I64, 3, false, 1},
    {"absorbed", offsetof(Header, flows.absorbed), VALUE_I64, 3, false, 1},
    {"initial_energy", offsetof(Header, initial_energy), VALUE_F64, 1, false, 1},
    {"half_range", offsetof(Header, half_range), VALUE_F64, 1, true, 1},
    {"front_fit", offsetof(Header, front_fit), VALUE_F64, sizeof(FrontFit) / 8, false, 1},
    {"averages", offsetof(Header, averages), VALUE_U64, MAX_HISTOGRAMS * sizeof(SavedAverage) / 8,
     true, 1},
    {"particles", offsetof(Header, particles), VALUE_I64, 1, true, 1},
    {"parts", offsetof(Header, parts), VALUE_I64, 1, false, 1},
    {"real_bytes", offsetof(Header, real_bytes), VALUE_I64, 1, false, 1},
    {"field_checksum", offsetof(Header, field_checksum), VALUE_U64, FIELD_COMPONENTS, false, 1},
    {"load_checksum", offsetof(Header, load_checksum), VALUE_U64, 1, false, 1},
    {"window", offsetof(Header, travel.moved), VALUE_I64, 2, false, 2},
    {"dropped", offsetof(Header, flows.dropped), VALUE_I64, 4, true, 2},
    {"dropped_fields", offsetof(Header, flows.dropped_fields), VALUE_I64, 3, false, 2},
    {0},
};

uint64_t checksum_words(const void *words, int64_t first, int64_t count) {
  return checksum_values(words, false, first, 0, count, 1);
}

uint64_t checksum_of_ranks(uint64_t own) {
  MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  return own;
}

uint64_t header_checksum(const Header *header) {
  uint64_t sum = 0;
  int64_t index = 0;
  for (const HeaderEntry *entry = header_entries; entry->name; entry++) {
    sum += checksum_words((const char *)header + entry->offset, index, entry_words(entry, header));
    index += entry_words(entry, header);
  }
  for (const char *c = header->deck; *c; c++)
    sum += checksum_words(&(uint64_t){(unsigned char)*c}, index++, 1);
  return sum;
}

Slab slab_of(const Box *piece) {
  Slab slab;
  for (int a = 0; a < 3; a++) slab.start[a] = piece->lo[a], slab.count[a] = box_size(piece, a);
  return slab;
}

const char *field_name(int component) {
  static const char *const names[FIELD_COMPONENTS] = {"Ex", "Ey", "Ez", "Bx", "By", "Bz"};
  return names[component];
}
