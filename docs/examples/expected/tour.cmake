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
