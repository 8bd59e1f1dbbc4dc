#pragma once

#include "checkout/checkout.hpp"

namespace nightfix {

/// Where the checkout's Python installs packages.
fs::path site_packages(const Checkout& checkout);

/// Makes the installed copies of those headers equal their sources, in the checkout's torch/include and in
/// site-packages. CMake's install step compares only timestamps, to the second.
void install_edited_headers(const Checkout& checkout, const Strings& changed_paths);

}  // namespace nightfix
