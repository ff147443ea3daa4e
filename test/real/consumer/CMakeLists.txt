# A user's project, for install.py.
cmake_minimum_required(VERSION 3.19)
project(Consumer C)
find_package(Linewise 0.1 REQUIRED)

add_library(table STATIC table.c)
linewise_instrument(table MODE record ENTRY look_up WITH alloc)

add_executable(program main.c)
target_link_libraries(program PRIVATE table)
