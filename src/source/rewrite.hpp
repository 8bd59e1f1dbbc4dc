#pragma once

#include <map>

#include "checkout/patch.hpp"
#include "source/edit.hpp"

namespace nightfix {

/// A name to import: `from module import name`, or `import module` if there is no name.
struct NeededImport {
  std::string module;
  std::string name{};
  std::string alias{};

  bool operator==(const NeededImport&) const = default;
};

/// Collects edits to parsed files. Every byte that no edit touches stays as it was. Asking twice for one edit makes it
/// once, and new text is not indented: it takes the indent of its place.
class Rewrite {
 public:
  void edit(const SourceFile& file, const Edit& edit);
  void replace(Node node, const std::string& text);
  /// See removal_edits.
  void remove(Node node);
  void insert(Node neighbour, Side side, const std::string& element);
  /// Adds an element at the end of a tuple, list, set, dictionary or argument list.
  void append(Node container, const std::string& element);
  /// Adds a decorator, given without its @, above those that the def has.
  void decorate(Node definition, const std::string& decorator);
  /// Does nothing if the file binds the name already.
  void import(const SourceFile& file, const NeededImport& needed);

  /// Says that the edits count on no other adding to the node, as when they give it a key that it lacks.
  void claim(Node node) { claimed_.push_back(node); }
  /// Whether the two cannot be made at once.
  bool collides_with(const Rewrite& other) const;

  bool empty() const { return files_.empty(); }
  void merge(const Rewrite& other);
  Strings paths() const;
  /// The edits, with the imports that they need and without those that they leave unused.
  Patch patch() const;

 private:
  struct FileEdits {
    const SourceFile* file = nullptr;
    std::vector<Edit> edits;
    std::vector<Node> removed;
    std::vector<NeededImport> imports;
  };

  FileEdits& edits_of(const SourceFile& file);

  std::map<std::string, FileEdits> files_;
  std::vector<Node> claimed_;
};

/// The edits to a Python file's imports that go with `edits`. `dropped` are imported names to take out in any case.
std::vector<Edit> import_edits(const SourceFile& file, const std::vector<Edit>& edits, std::vector<Node> dropped,
                               const std::vector<NeededImport>& needed);

}  // namespace nightfix
