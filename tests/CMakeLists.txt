add_executable(deck_echo deck_echo.c)
target_link_libraries(deck_echo PRIVATE solver)

# Each further part of the suite that needs a program brings its own file.
file(GLOB parts CONFIGURE_DEPENDS */programs.cmake)
foreach(part ${parts})
  include(${part})
endforeach()
