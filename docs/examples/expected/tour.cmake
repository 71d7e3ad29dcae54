# The sum of A times A is the sum over k of column k's sum times row k's.
set(sum "  library # ms\n  custom # ms\n  portable # ms\n  automatic # ms\nThe policies agree.\nSum of the product:")
set(graph "As a graph, with 0 for no edge, its shortest paths are found in")

# paths_in(<variable> <type> <pairs> <longest> <sum>) sets the variable to what the tour says of shortest paths.
function(paths_in variable type pairs longest total)
  set(${variable} "${graph} ${type}.\nPairs with a path: ${pairs}\nThe longest is ${longest}, and they sum to ${total}\n"
    PARENT_SCOPE)
endfunction()

if(WEFT_BACKEND STREQUAL cuda)
  paths_in(paths int32 16777216 8 65406568)
  expect(tour tour "${sum} 1391559252380\n${paths}")
else()
  paths_in(paths int32 90000 8 349560)
  expect(tour tour "${sum} 546750000\n${paths}")
endif()

# tour_graph(<name> <sum of the product> <pairs> <longest> <sum>) runs the tour on a real graph.
function(tour_graph name product)
  paths_in(paths int32 ${ARGN})
  expect(tour_${name} tour "Sum of the product: ${product}\n${paths}" INPUT "${WEFT_TEST_DATA}/${name}.mtx")
endfunction()

tour_graph(karate 1212 1156 5 2702)
tour_graph(jagmesh7 49582 1295044 60 31667786)
tour_graph(flights 15186324115243 10033263 42065 99775230271)

# tour_of(<name> <shape> <values, column by column> <text> [FAILS]) runs the tour on a small Matrix Market file.
function(tour_of name shape values text)
  set(input ${CMAKE_CURRENT_BINARY_DIR}/expected/${name}.mtx)
  string(REPLACE " " "\n" values "${values}")
  file(WRITE ${input} "%%MatrixMarket matrix array real general\n${shape}\n${values}\n")
  expect(tour_${name} tour "${text}" INPUT ${input} ${ARGN})
endfunction()

paths_in(paths double 4 2 3)
tour_of(fractions "2 2" "0.5 1 2 3" "in double.\n${sum} 23.75\n${paths}")
paths_in(paths double 1 0 0)
tour_of(widest_int64 "1 1" "3037000499" "in int64.\n${sum} 9223372030926249001\n${paths}")
tour_of(wrapping_product "1 1" "4000000000" "could wrap.\n${sum} 1.6e+19\n${paths}")
paths_in(paths double 2 0 0)
tour_of(wrapping_sum "2 2" "3000000000 0 0 3000000000" "could wrap.\n${sum} 1.8e+19\n${paths}")
tour_of(negative_cycle "2 2" "0 1 -2 0" "${sum} -4\n${graph} int32.\nThere are none: it has a negative cycle.\n")
tour_of(not_square "1 2" "1 2" "is 1x2; only a square matrix can be multiplied by itself\n" FAILS)
