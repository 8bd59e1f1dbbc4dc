#pragma once

#include "source/source_tree.hpp"

namespace nightfix {

/// A test class as its file sees it: with what it inherits, what copy_tests gives it and what the file assigns over it.
struct TestClass {
  std::string name;  ///< As the file spells it.
  std::map<std::string, Node> methods{};
  std::vector<Node> definitions{};  ///< Itself, if it is in the checkout, and the classes that it takes tests from.
  std::vector<Node> copies{};       ///< The copy_tests calls that fill it.
  Node instantiation{};             ///< Its instantiate_device_type_tests call.
  bool is_derived = false;          ///< Made from another class by a function, which may lengthen each test's name.
};

/// Takes the class of a test id, with or without its device. No class stands for the file's own functions.
const TestClass& test_class(SourceTree& tree, const SourceFile& file, const std::string& reported_class);

/// The names of the classes that the file defines or instantiates.
Strings class_names_in(SourceTree& tree, const SourceFile& file);

}  // namespace nightfix
