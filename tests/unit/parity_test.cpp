#include "diagnose/parity.hpp"

#include <gtest/gtest.h>

namespace nightfix {
namespace {

/// One float16 result on each device, for the operands 7 and `right`.
OperatorParity parity_of_one(const char* form, const char* right, const char* on_cpu, const char* on_gpu) {
  const auto element = [](const char* value) { return Json::array({Json::array({0, value})}); };
  const Json run{{"dtype", "float16"},
                 {"form", form},
                 {"operands", Json::array({element("7"), element(right)})},
                 {"results", {{"cpu", element(on_cpu)}, {"cuda", element(on_gpu)}}},
                 {"tolerances", {1e-3, 1e-5}},
                 {"tiny", 6.1e-5}};
  return compare_runs("op", "cuda", Json::array({run}));
}

TEST(Parity, TheReferenceCanBeTheOneThatDropsANan) {
  const OperatorParity parity = parity_of_one("scalar", "nan", "7", "nan");
  EXPECT_EQ(parity.differences.at(0).kind, Disparity::dropped_nan);
  EXPECT_EQ(parity.differences.at(0).by, "cpu");
  EXPECT_FALSE(parity.target_drops_nan());
}

TEST(Parity, RoundingThatASecondStepMagnifiesIsStillRounding) {
  EXPECT_EQ(parity_of_one("nested", "-2.5", "-3.8671875", "-3.86328125").differences.at(0).kind, Disparity::rounding);
  EXPECT_EQ(parity_of_one("nested", "-2.5", "-3.8671875", "-3.75").differences.at(0).kind, Disparity::value);
}

}  // namespace
}  // namespace nightfix
