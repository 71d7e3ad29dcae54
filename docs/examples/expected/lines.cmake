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
set(made ${CMAKE_CURRENT_BINARY_DIR}/expected)
file(WRITE ${made}/list.mtx "%%MatrixMarket matrix array real general\n1 2\n1\n3\n")
file(WRITE ${made}/gap.mtx "%%MatrixMarket matrix array real general\n2 2\n1\n3\nnan\n4\n")
expect(standardise_list standardise "is 1.00 deviations above its mean\n" INPUT ${made}/list.mtx)
expect(standardise_nan standardise "must be finite\n" INPUT ${made}/gap.mtx FAILS)

expect(summed_area summed_area "1 3 6 10\n6 14 24 36\n15 33 54 78\nThe 2x2 block at (1, 1) sums to 34\n")

# 100 (1.1^n - 1) / 0.1 after n deposits, until the fourth year's loss of half.
expect(recurrence recurrence "Balances: 100 210 331 265.5 392.05\n")
