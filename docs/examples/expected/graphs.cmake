# The longest route is six express rides and nine stops: 6 * 7 + 9 * 2.
expect(shortest_paths shortest_paths [[
Pairs with a path: 10000
Sum of their distances: 318000
The longest is 60, by way of nodes 0 30 60 90 20 21 22 23 24 25 26 27 28 29 59 89
]])
expect(shortest_paths_karate shortest_paths [[
Pairs with a path: 1156
Sum of their distances: 2702
The longest is 5, by way of nodes 14 32 2 0 5 16
]] INPUT "${WEFT_TEST_DATA}/karate.mtx")
set(roads ${CMAKE_CURRENT_BINARY_DIR}/expected/roads.mtx)
file(WRITE ${roads} "%%MatrixMarket matrix coordinate real general\n3 3 3\n1 2 1.5\n2 3 0.75\n1 3 2.5\n")
expect(shortest_paths_fractions shortest_paths [[
Pairs with a path: 6
Sum of their distances: 4.5
The longest is 2.25, by way of nodes 0 1 2
]] INPUT ${roads})
set(dense ${CMAKE_CURRENT_BINARY_DIR}/expected/dense.mtx)
file(WRITE ${dense} "%%MatrixMarket matrix array integer symmetric\n3 3\n0\n1\n0\n0\n1\n0\n")
expect(shortest_paths_dense shortest_paths "distances: 8\nThe longest is 2, by way of nodes 0 1 2\n" INPUT ${dense})

expect(triangles triangles "Round trips of three steps: 970200\nTriangles: 161700\n")
expect(triangles_karate triangles "steps: 270\nTriangles: 45\n" INPUT "${WEFT_TEST_DATA}/karate.mtx")
expect(triangles_jagmesh7 triangles "steps: 12096\nTriangles: 2016\n" INPUT "${WEFT_TEST_DATA}/jagmesh7.mtx")
expect(triangles_flights triangles "steps: 589860\nDirected triangles: 196620\n" INPUT "${WEFT_TEST_DATA}/flights.mtx")

# The complete graph has 100 * 99^n walks of n steps, and 99^n + 99 closed ones if n is even.
expect(count_walks count_walks "1000000007: 189380845\nThose that end where they began: 651893912\n")
expect(count_walks_karate count_walks "1000000007: 145984804\nThose that end where they began: 224224171\n"
  INPUT "${WEFT_TEST_DATA}/karate.mtx")

expect(viterbi viterbi "31524166626666132541235\nFFFFFFLLLLLLLLFFFFFFFFF\n")
set(rolls ${CMAKE_CURRENT_BINARY_DIR}/expected/rolls.mtx)
file(WRITE ${rolls} "%%MatrixMarket matrix array integer general\n5 1\n6\n6\n6\n6\n1\n")
expect(viterbi_file viterbi "66661\nLLLLL\n" INPUT ${rolls})
