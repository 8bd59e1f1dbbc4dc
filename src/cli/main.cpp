#include "cli/dispatch.hpp"

int main(int argc, char** argv) { return nightfix::dispatch({argv + 1, argv + argc}); }
