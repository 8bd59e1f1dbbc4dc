"""A kernel lacks integers, and would be wrong for them if it dispatched on them."""

from lab.scenarios.missing_dtype import floating_kernel

SCENARIO = floating_kernel("neg", "-(x / 2 * 2)", "unfixed")
