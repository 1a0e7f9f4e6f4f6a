#include "run/simulation.h"

#include "base/ranks.h"
#include "base/report.h"
#include "checkpoint/kernels.h"
#include "fields/divergence.h"
#include "particles/generator.h"
#include "run/window.h"

#include <inttypes.h>

Advance simulation_advance(const Simulation *simulation) {
  return advance_prepare(simulation->deck, &simulation->domain, &simulation->store,
                         &simulation->fields, simulation->step);
}

// NULL unless an upstream field that varies comes in through this rank's cells.
static const Drive *prepare_drive(Simulation *simulation, Front front, Front next_front) {
  Drive *drive = &simulation->drive;
  if (!drive_place(drive, &simulation->fields.grid, front, next_front)) return NULL;
  generator_sample_wave(simulation->deck, drive, &simulation->fields, simulation->step);
  return drive;
}

void simulation_step(Simulation *simulation) {
  const Deck *deck = simulation->deck;
  const int64_t n = simulation->step;
  Fields *fields = &simulation->fields;
  Store *store = &simulation->store;
  Exchange *exchange = &simulation->exchange;
  Stopwatch *stopwatch = &simulation->stopwatch;

  if (n % BALANCE_PERIOD == 0) {
    stopwatch_begin(stopwatch, STAGE_BALANCE);
    window_follow(simulation);
    simulation_rebalance(simulation);
  }
  const Front front = front_at(deck, n), next_front = front_at(deck, n + 1);

  stopwatch_begin(stopwatch, STAGE_PARTICLES);
  Advance advance = simulation_advance(simulation);
  fields_clear_sums(fields);
  particles_advance(&advance, TILES_OUTER); // u and J at n + 1/2, x at n + 1
  exchange_begin(exchange, &exchange->step, store);
  particles_advance(&advance, TILES_INNER); // while the messages travel

  stopwatch_begin(stopwatch, STAGE_EXCHANGE);
  exchange_deliver(exchange, &exchange->step);

  if (device_is_host) stopwatch_begin(stopwatch, STAGE_SETTLE);
  injector_correct(&simulation->injector, deck, simulation->tally, n);
  device_branch(); // beside the halos and the fields
  injector_supply(&simulation->injector, deck, store, n);
  store_settle(store);
  generator_load_plasma(deck, store, front.edge, next_front.edge, n + 1);
  device_leave_branch();

  stopwatch_begin(stopwatch, STAGE_EXCHANGE);
  exchange_pack_own(exchange, &exchange->step);
  exchange_unpack(exchange, &exchange->step);

  stopwatch_begin(stopwatch, STAGE_FIELDS);
  const Drive *drive = prepare_drive(simulation, front, next_front);
  if (drive)
    drive_follow_front(drive, fields, next_front);
  else
    fields_follow_front(fields, next_front);
  fields_filter(fields);
  if (deck->fieldsolver) fields_advance(fields, drive); // E and B at n + 1
  device_merge_branch();
  simulation->step++;
}

void simulation_plan_exchange(Simulation *simulation) {
  const Fields *fields = &simulation->fields;
  exchange_plan(&simulation->exchange, &simulation->exchange.step,
                (Cargo){CARGO_CURRENT, fields->sums}, (Cargo){CARGO_FIELDS, fields->values}, true);
}

bool simulation_rebalance(Simulation *simulation) {
  Domain *domain = &simulation->domain;
  Exchange *exchange = &simulation->exchange;
  Store *store = &simulation->store;
  if (!balancer_choose_cuts(&simulation->balancer, domain, simulation->deck, store,
                            simulation->step))
    return false;

  const Grid next = domain_grid(domain, &domain->next);
  Advance advance = simulation_advance(simulation);
  particles_evict(&advance, next.own);
  exchange_plan(exchange, &exchange->other, (Cargo){CARGO_FIELDS, simulation->fields.values},
                (Cargo){CARGO_NONE, NULL}, true);
  exchange_begin(exchange, &exchange->other, store);
  exchange_pack_own(exchange, &exchange->other);
  exchange_deliver(exchange, &exchange->other);

  domain_adopt_next(domain);
  fields_move_to(&simulation->fields, &next);
  store_set_grid(store, &next);
  exchange_unpack(exchange, &exchange->other);
  store_settle(store);
  simulation_plan_exchange(simulation);
  return true;
}

void simulation_create(Simulation *simulation, Memory *memory, const Deck *deck, int rank,
                       int ranks, int64_t first_step, int64_t last_step) {
  *simulation =
      (Simulation){.moving_deck = *deck, .step = first_step, .injector = injector_create(deck)};
  simulation->deck = &simulation->moving_deck;
  Domain *domain = &simulation->domain;
  simulation->tally = memory_take(memory, PURPOSE_PARTICLES, SPACE_DEVICE, 1, sizeof(Tally));
  domain_create(domain, memory, deck, rank, ranks, first_step, last_step);
  fields_create(&simulation->fields, memory, deck, &domain->grid, simulation->tally);
  drive_create(&simulation->drive, memory, deck, &domain->grid);
  store_create(&simulation->store, memory, deck, domain, simulation->tally);
  exchange_create(&simulation->exchange, memory, deck, domain);
  balancer_create(&simulation->balancer, memory, domain);
}

void simulation_start(Simulation *simulation) {
  exchange_start(&simulation->exchange);
  balancer_start(&simulation->balancer, &simulation->domain);
  store_start(&simulation->store);
  fields_place_layer(&simulation->fields, front_at(simulation->deck, simulation->step));
  simulation_plan_exchange(simulation);
}

void simulation_load(Simulation *simulation) {
  const Front front = front_at(simulation->deck, 0);
  generator_start_fields(simulation->deck, &simulation->fields);
  exchange_halo(&simulation->exchange, (Cargo){CARGO_FIELDS, simulation->fields.values});
  generator_load_plasma(simulation->deck, &simulation->store, front.start, front.edge, 0);
  simulation_check(simulation);
  if (simulation->deck->fieldsolver) fields_check_divergence(&simulation->fields);
}

void simulation_filter_charge(Simulation *simulation) {
  Fields *fields = &simulation->fields;
  const Advance advance = simulation_advance(simulation);
  fields_clear_sums(fields);
  particles_deposit_charge(&advance);
  exchange_halo(&simulation->exchange, (Cargo){CARGO_CHARGE, fields->sums});
  fields_filter(fields);
}

void simulation_stop(Simulation *simulation) {
  exchange_stop(&simulation->exchange);
  balancer_stop(&simulation->balancer);
}

// NULL if the generator is not at fault.
static const char *generator_fault_text(int faults) {
  if (faults & FAULT_GENERATOR_DENSITY) return "a density that is negative or not a number";
  if (faults & FAULT_GENERATOR_BOUND)
    return "a density above its density_bound, which is 1 unless it defines that hook";
  if (faults & FAULT_GENERATOR_GAS)
    return "a negative temperature, or a temperature or drift that is not a finite number";
  if (faults & FAULT_GENERATOR_FIELD) return "a field that is not a finite number";
  if (faults & FAULT_GENERATOR_CHARGE)
    return "densities whose charges do not cancel; at each point, the species that have the same "
           "density_at must be neutral together";
  if (faults & FAULT_GENERATOR_INFLOW)
    return "a plasma that flows out through the injector, or in with more than density_bound times "
           "the deck's flux; raise the bound or setup.drift_ux";
  return NULL;
}

static const char *fault_text(int faults) {
  if (faults & FAULT_NOT_FINITE)
    return "a field or a momentum is no longer a finite number; the run is unstable, so lower "
           "algorithms.timestep.CFL or resolve the skin depth better";
  if (faults & FAULT_CURRENT_RANGE)
    return "a cell's current is close to overflowing its sum, or is not a number; if the plasma "
           "has not collapsed into a few cells, lower algorithms.timestep.CFL";
  if (faults & FAULT_POOL_EMPTY)
    return "a rank's particle pool is exhausted, as the plasma is far less even than planned; use "
           "--restart with another simulation.domain.decomposition, or fewer ranks";
  return "the plasma has collapsed into so few cells that their particle lists are full; check "
         "that the deck is physical, or raise the temperature";
}

void simulation_check(const Simulation *simulation) {
  int faults;
  device_copy(&faults, &simulation->tally->faults, sizeof faults);
  if (!ranks_max(faults)) return;
  const char *given = generator_fault_text(faults);
  refuse_if_any(given, "by step %" PRId64 " the generator \"%s\" has given %s", simulation->step,
                simulation->deck->pgen, given ? given : "");
  fail_if_any(faults, "by step %" PRId64 " %s", simulation->step, fault_text(faults));
}

void simulation_screen(const Simulation *simulation) {
  simulation_check(simulation); // broken lists must not be walked
  screen_fields(&simulation->fields, fields_update_box(&simulation->fields, 0, 0));
  screen_particles(&simulation->store, store_teams(&simulation->store));
  simulation_check(simulation);
}
