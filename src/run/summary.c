#include "run/summary.h"

#include "base/ranks.h"
#include "generator/load.h"
#include "run/folder.h"
#include "run/jump.h"
#include "run/version.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const Run *run;
  Status status;
  int64_t particle_steps, peak_bytes;
  uint64_t checksum;
} Summary;

static void print_summary(FILE *file, const void *subject) {
  const Summary *summary = subject;
  const Run *run = summary->run;
  const Simulation *simulation = &run->simulation;
  const int *ranks = simulation->domain.ranks;
  fprintf(file, "{\n  \"status\": \"%s\",\n",
          summary->status == STATUS_FINISHED ? "finished" : "stopped");
  fprintf(file, "  \"version\": \"%s\",\n", version_text());
  fprintf(file, "  \"generator\": \"%s\",\n", simulation->deck->pgen);
  fprintf(file, "  \"generator_digest\": \"%016" PRIx64 "\",\n",
          generator_digest(simulation->deck));
  fprintf(file, "  \"device\": \"%s\",\n", device_name());
  fprintf(file, "  \"decomposition\": [%d, %d, %d],\n", ranks[0], ranks[1], ranks[2]);
  fprintf(file, "  \"transport\": \"%s\",\n", transport_name(simulation->exchange.transport.kind));
  fprintf(file, "  \"first_step\": %" PRId64 ",\n", run->first_step);
  fprintf(file, "  \"steps\": %" PRId64 ",\n", simulation->step);
  fprintf(file, "  \"particle_steps\": %" PRId64 ",\n", summary->particle_steps);
  fprintf(file, "  \"load_seconds\": %.6f,\n", run->load_seconds);
  fprintf(file, "  \"loop_seconds\": %.6f,\n  \"stage_seconds\": {", run->loop_seconds);
  for (Stage stage = 0; stage < STAGE_COUNT; stage++)
    fprintf(file, "%s\"%s\": %.6f", stage ? ", " : "", stage_name(stage),
            simulation->stopwatch.seconds[stage]);
  fprintf(file, "},\n  \"forecast_bytes\": %" PRId64 ",\n", run->forecast_bytes);
  fprintf(file, "  \"peak_bytes\": %" PRId64 ",\n", summary->peak_bytes);
  fprintf(file, "  \"load_imbalance\": %.6f,\n", run->census.load_imbalance);

  const Jump jump = jump_predict(simulation->deck);
  fprintf(file, "  \"predicted_shock\": ");
  if (jump.found)
    fprintf(file, "{\"speed\": %.6g, \"compression\": %.6g, \"temperature_sum\": %.6g},\n",
            jump.speed, jump.compression, jump.temperature_sum);
  else
    fprintf(file, "null,\n");
  fprintf(file, "  \"state_checksum\": \"%016" PRIx64 "\"\n}\n", summary->checksum);
}

void summary_write(const Run *run, Status status) {
  const Footprint own = footprint_measure(0);
  Summary summary = {.run = run, .status = status};
  summary.particle_steps = run_particle_steps(run);
  summary.peak_bytes = ranks_max(own.peak_resident + own.device / run->machine.device_ranks);
  summary.checksum = state_checksum(&run->simulation, &run->output.staging);
  folder_write_text(run->folder, "summary.json", print_summary, &summary);
}

int64_t summary_finished_step(const char *folder) {
  static const char steps_key[] = "\"steps\": ";
  char text[4096] = "";
  FILE *file = this_rank() == 0 ? fopen(path_of("%s/summary.json", folder).text, "r") : NULL;
  if (file) {
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
  }
  const char *steps = strstr(text, "\"status\": \"finished\"") ? strstr(text, steps_key) : NULL;
  return ranks_max(steps ? strtoll(steps + strlen(steps_key), NULL, 10) : -1);
}
