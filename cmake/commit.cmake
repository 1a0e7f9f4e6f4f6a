# Runs at every build, and rewrites the header only when the commit has changed.
execute_process(COMMAND git -C ${SOURCE} describe --always --dirty --exclude=*
  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT commit)
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT generated/commit.h CONTENT "#define FORESHOCK_COMMIT \"${commit}\"\n")
