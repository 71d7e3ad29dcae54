set(doubled "6 10 4 38\n4 6 22 22\n2 4 4 22\n0 0 0 0\n")
expect(double_matrix double_matrix "With transform:\n${doubled}Through a shared tile:\n${doubled}")

# 100 c r (r - 1) / 2 + r c (c - 1) / 2, for r rows and c columns.
expect(add_matrices add_matrices [[
16x16 of 100 * row + column sums to 193920, and ends with
1412 1413 1414 1415
1512 1513 1514 1515
17x33 of 100 * row + column sums to 457776, and ends with
1529 1530 1531 1532
1629 1630 1631 1632
]])

set(widths 288 289)
if(WEFT_BACKEND STREQUAL cuda)
  list(APPEND widths 16384)
endif()
set(products "")
foreach(width IN LISTS widths)
  string(APPEND products "Width ${width}: least element ${width}, greatest ${width}, in # ms\n")
endforeach()
expect(multiply_ones multiply_ones "${products}")

expect(outer_sum outer_sum "11 21 31 41 51 12 22 32 42 52 13 23 33 43 53\n")

# Thread t holds 50 t + 10 in all.
expect(shared_slots shared_slots [[
Thread 0 holds 0 1 2 3 4
Thread 1 holds 10 11 12 13 14
Thread 127 holds 1270 1271 1272 1273 1274
All 640 slots sum to 407680
]])
