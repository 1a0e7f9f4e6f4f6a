#include "deck/spelling.h"

#include "deck/deck.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static int least(int a, int b) { return a < b ? a : b; }

int edit_distance(const char *a, const char *b) {
  const int rows = (int)strlen(a), columns = (int)strlen(b);
  int cost[MAX_NAME][MAX_NAME];
  for (int i = 0; i <= rows; i++)
    for (int j = 0; j <= columns; j++) {
      cost[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      const int change = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
      cost[i][j] = least(cost[i - 1][j - 1] + change, least(cost[i - 1][j], cost[i][j - 1]) + 1);
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  return cost[rows][columns];
}

bool resembles(const char *word, const char *meant) {
  const size_t length = strlen(word);
  if (length >= 3 && !strncasecmp(word, meant, length)) return true;
  const int allowed = 1 + (int)length / 4;
  return abs((int)length - (int)strlen(meant)) <= allowed && edit_distance(word, meant) <= allowed;
}
