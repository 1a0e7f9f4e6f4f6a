#pragma once

// The release, commit, back end, precision and libraries of this program.
const char *version_text(void);
