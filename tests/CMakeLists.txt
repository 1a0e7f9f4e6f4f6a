add_executable(deck_echo deck_echo.c)
target_link_libraries(deck_echo PRIVATE solver)
