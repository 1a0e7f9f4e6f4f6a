# A user's project, which builds the file GENERATOR as mine.so against an installed Foreshock.
cmake_minimum_required(VERSION 3.21)
project(Mine C)
find_package(Foreshock REQUIRED)
foreshock_add_generator(mine ${GENERATOR})
