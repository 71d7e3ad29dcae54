#pragma once

#include <string>

/// Weft's version, and whether a product of each type was right under every policy.
std::string report_on_products();
