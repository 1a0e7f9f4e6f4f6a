#include "checkpoint/averages.h"

#include "checkpoint/format.h"

#include <string.h>

static Path dataset_name(const Entry *entry) {
  return path_of("average_%d_%d", entry->number, entry->histogram.species + 1);
}

static uint64_t checksum_sums(const Histogram *histogram) {
  return checksum_of_ranks(checksum_words(histogram->sums, histogram_first_home_bin(histogram),
                                          histogram_home_bins(histogram)));
}

void averages_write(Node root, Header *header, const Histograms *histograms) {
  memset(header->averages, 0, sizeof header->averages);
  for (int k = 0; k < histograms->count; k++) {
    const Entry *entry = &histograms->entry[k];
    const Histogram *histogram = &entry->histogram;
    if (!entry_is_average(entry) || histogram->gathered.samples == 0) continue;
    const int64_t all = histogram_bins(&histogram->deck);
    const int64_t first = histogram_first_home_bin(histogram);
    const int64_t count = histogram_home_bins(histogram);
    Dataset dataset = dataset_create(root, dataset_name(entry).text, VALUE_I64, 1, &all);
    if (count > 0) dataset_write_alone(&dataset, &first, &count, histogram->sums);
    dataset_close(&dataset);
    header->averages[histogram->species][entry->number - 1] =
        (SavedAverage){histogram->gathered, checksum_sums(histogram)};
  }
}

// Decks are zeroed before they are read, so equal members mean equal bytes.
static bool is_unedited(const Deck *deck, const Deck *saved, int index) {
  const char *now = (const char *)&deck->histograms.item[index];
  const HistogramDeck *before = &saved->histograms.item[index];
  const bool same_x = before->variable[0] != VARIABLE_X || before->window[0] < before->window[1] ||
                      deck->resolution[0] == saved->resolution[0];
  return same_x && memcmp(now, (const char *)before, sizeof *before) == 0 &&
         deck->phase_space.interval.steps == saved->phase_space.interval.steps &&
         deck->phase_space.interval.time == saved->phase_space.interval.time;
}

bool averages_read(Hdf5Input *input, const Header *header, const Deck *deck, const Deck *saved,
                   Histograms *histograms) {
  bool sound = true;
  for (int k = 0; k < histograms->count; k++) {
    Entry *entry = &histograms->entry[k];
    Histogram *histogram = &entry->histogram;
    if (!entry_is_average(entry) || !is_unedited(deck, saved, entry->number - 1)) continue;
    const SavedAverage *average = &header->averages[histogram->species][entry->number - 1];
    if (average->gathered.samples == 0) continue;
    const int64_t first = histogram_first_home_bin(histogram);
    const int64_t count = histogram_home_bins(histogram);
    const Dataset dataset = input_dataset(input, dataset_name(entry).text, VALUE_I64, 1);
    if (count > 0) input_read(input, &dataset, &first, &count, histogram->sums);
    histogram->gathered = average->gathered;
    sound &= checksum_sums(histogram) == average->checksum;
  }
  return sound;
}
