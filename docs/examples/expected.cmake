# What each example must print. The figures come from closed forms or plain loops, and not from Weft.

# expect(<test> <program> <text> [INPUT <file>] [FAILS]): the output ends with <text>; with FAILS, the error does.
function(expect test program text)
  cmake_parse_arguments(PARSE_ARGV 3 arg FAILS INPUT "")
  set(status 0)
  if(arg_FAILS)
    set(status 1)
  endif()
  set(expected ${CMAKE_CURRENT_BINARY_DIR}/expected/${test}.txt)
  file(WRITE ${expected} "${text}")
  add_test(NAME example_${test} COMMAND ${CMAKE_COMMAND}
    -DPROGRAM=$<TARGET_FILE:example_${program}> -DPROBE=$<TARGET_FILE:example_which_device>
    -DINPUT=${arg_INPUT} -DSTATUS=${status} -DEXPECTED=${expected} -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
  set_tests_properties(example_${test} PROPERTIES
    SKIP_REGULAR_EXPRESSION "Skipped: " TIMEOUT 600 LABELS examples ENVIRONMENT OMP_WAIT_POLICY=passive)
endfunction()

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

expect(standardise standardise [[
Columns: 3, of which 1 constant
The squares of the result sum to 8
The furthest element is 1.73 deviations above its mean
]])
expect(standardise_digits standardise [[
Columns: 64, of which 3 constant
The squares of the result sum to 109617
The furthest element is 42.38 deviations above its mean
]] INPUT "${WEFT_TEST_DATA}/digits.npy")

expect(summed_area summed_area "1 3 6 10\n6 14 24 36\n15 33 54 78\nThe 2x2 block at (1, 1) sums to 34\n")

# 100 (1.1^n - 1) / 0.1 after n deposits, until the fourth year's loss of half.
expect(recurrence recurrence "Balances: 100 210 331 265.5 392.05\n")

# The sum of A times A is the sum over k of column k's sum times row k's.
set(compared "  library # ms\n  custom # ms\n  portable # ms\n  automatic # ms\nThe policies agree.\n")
if(WEFT_BACKEND STREQUAL cuda)
  expect(tour tour "${compared}Sum of the product: 1391559252380\n")
else()
  expect(tour tour "${compared}Sum of the product: 546750000\n")
endif()
expect(tour_flights tour "Sum of the product: 15186324115243\n" INPUT "${WEFT_TEST_DATA}/flights.mtx")

# tour_of(<name> <shape> <values, column by column> <text> [FAILS]) runs the tour on a small Matrix Market file.
function(tour_of name shape values text)
  set(input ${CMAKE_CURRENT_BINARY_DIR}/expected/${name}.mtx)
  string(REPLACE " " "\n" values "${values}")
  file(WRITE ${input} "%%MatrixMarket matrix array real general\n${shape}\n${values}\n")
  expect(tour_${name} tour "${text}" INPUT ${input} ${ARGN})
endfunction()

set(sum "${compared}Sum of the product:")
tour_of(fractions "2 2" "0.5 1 2 3" "in double.\n${sum} 23.75\n")
tour_of(widest_int64 "1 1" "3037000499" "in int64.\n${sum} 9223372030926249001\n")
tour_of(wrapping_product "1 1" "4000000000" "could wrap.\n${sum} 1.6e+19\n")
tour_of(wrapping_sum "2 2" "3000000000 0 0 3000000000" "could wrap.\n${sum} 1.8e+19\n")
tour_of(not_square "1 2" "1 2" "is 1x2; only a square matrix can be multiplied by itself\n" FAILS)
