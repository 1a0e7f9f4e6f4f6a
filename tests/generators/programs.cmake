add_program(foreshock_hooks ${PROJECT_SOURCE_DIR}/src/run/main.c
  ${PROJECT_SOURCE_DIR}/tests/physics/pgens/inflow.c)
