set(digits "${WEFT_TEST_DATA}/digits.npy")

expect(k_means k_means "Round 46: inertia 1890.448\nSizes: 92 234 84 78 74 127 71 69 67 104\n")
expect(k_means_digits k_means "Round 15: inertia 1167859.384\nSizes: 179 120 89 178 163 370 181 199 164 154\n"
  INPUT "${digits}")

expect(classify classify "k = 1: 469 of 500 right\nk = 3: 469 of 500 right\nk = 5: 469 of 500 right\n")
expect(classify_digits classify "k = 1: 767 of 797 right\nk = 3: 769 of 797 right\nk = 5: 763 of 797 right\n"
  INPUT "${digits}")

expect(density density "The density is greatest at point 1098, where it is 3.282e-04\n")
expect(density_digits density "The density is greatest at point 1585, where it is 7.530e-68\n" INPUT "${digits}")
