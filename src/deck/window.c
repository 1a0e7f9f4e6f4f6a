// Whether a deck's moving window can work, and how much plasma it will hold.
#include "deck/reader.h"
#include "grid/front.h"
#include "run/jump.h"

static const double UNPREDICTED_COMPRESSION = 5;
static const double DOWNSTREAM_ROOM = 1.3; // for the overshoot, and for what MHD leaves out
static const double UPSTREAM_ROOM = 2;     // as if every particle were reflected

// The deck is otherwise sound.
static void check_window(Reader *reader, Deck *deck) {
  const double *length = &deck->window_downstream;
  if (!deck_drives_shock(deck) || deck->field_boundary[0][0] != FIELD_CONDUCTOR)
    refuse(reader, length,
           "needs a shock to follow: an injector whose flow meets a CONDUCTOR and REFLECT wall");
  else if (!deck->balance)
    refuse(reader, length, "needs the cuts to move too; set simulation.domain.balance = true");
  else if (!deck_layer_can_move(deck))
    refuse(reader, length,
           "needs a stencil that widens all derivatives alike, such as Yee's or the preset's");
}

void resolve_window(Reader *reader) {
  Deck *deck = reader->deck;
  if (!reader->failed && deck_has_window(deck)) check_window(reader, deck);
  if (reader->failed || !deck_has_window(deck)) return;

  // The front may gain this much before the window has seen it and caught up.
  const double lag = TRACK_PERIOD * deck->dt / deck->dx + 2 * WINDOW_STRIDE;
  const double cells = deck->window_downstream / deck->dx, all = front_last_edge(deck);
  const double least = 2 * WINDOW_STRIDE + (double)deck->filter_passes;
  if (cells < least)
    refuse(reader, &deck->window_downstream, "is only %.3g cells; make it at least %.4g", cells,
           least * deck->dx);
  else if (cells + lag >= all)
    refuse(
        reader, &deck->window_downstream,
        "leaves no room for the upstream plasma; lengthen the box by more than %.4g, or keep less",
        (cells + lag - all) * deck->dx);

  const Jump jump = jump_predict(deck);
  const double compression = jump.found ? jump.compression : UNPREDICTED_COMPRESSION;
  deck->window_plasma = UPSTREAM_ROOM * (all - cells - lag) +
                        fmax(DOWNSTREAM_ROOM * compression, UPSTREAM_ROOM) * (cells + lag);
}
