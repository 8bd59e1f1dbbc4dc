#pragma once

#include <functional>
#include <string>

#include "checkout/checkout.hpp"
#include "checkout/journal.hpp"
#include "checkout/patch.hpp"

namespace nightfix {

class Workspace;

/// A patch in the work tree. It is taken out again with this object, or by the next nightfix after a kill.
class TemporaryEdit {
 public:
  TemporaryEdit(TemporaryEdit&& other) noexcept;
  TemporaryEdit& operator=(TemporaryEdit&&) = delete;
  ~TemporaryEdit();

  const Patch& patch() const { return patch_; }
  /// Takes it out now, with every change made on top of it, and throws if that fails.
  void revert();
  /// Leaves the bytes as they are for good.
  void keep();

 private:
  friend class Workspace;
  TemporaryEdit(Workspace& workspace, long step, Patch patch)
      : workspace_(&workspace), step_(step), patch_(std::move(patch)) {}

  Workspace* workspace_;
  long step_;
  Patch patch_;
};

/// The only code that changes a user's work tree, HEAD or branches. Each change is in the journal before it
/// begins, and nothing is stashed or forced. Needs the checkout's lock.
class Workspace {
 public:
  Workspace(const Checkout& checkout, Journal& journal) : checkout_(checkout), journal_(journal) {}

  /// Puts back whatever a killed nightfix left half done.
  void recover() { unwind(0, true); }

  /// Checks out the target, making its branch at its commit if there is none. Refuses if the repository has
  /// uncommitted changes, or if an untracked or ignored file is in the way.
  void move(const Git& repository, const Position& target);

  /// Runs `action`, which may detach HEAD in both repositories, and then returns them to where they were. After a
  /// kill the next nightfix does.
  void excursion(const std::function<void()>& action);

  /// Refuses if a file is not as the patch expects, or lies outside the checkout.
  [[nodiscard]] TemporaryEdit apply(Patch patch);

  /// Commits exactly the edit's files, through the user's hooks, and keeps the edit. Throws, leaving no commit,
  /// if a hook refuses or changes anything.
  std::string commit(TemporaryEdit& edit, const std::string& message);

  /// Lets another program, such as a linter, rewrite tracked files. Returns what it changed, with the files put
  /// back. After a kill only the paths in `expected` are put back, or all if that is empty.
  Patch capture(const std::function<void()>& action, const Strings& expected);

  /// Saves changes that are being taken out of the work tree, and says where.
  void set_aside(const Patch& patch, const std::string& what) const;

 private:
  friend class TemporaryEdit;

  /// Runs `action` as a journalled step, and puts the step back if it throws.
  void journalled(const std::string& kind, const Json& detail, const std::function<void()>& action);
  /// Puts back that step and all newer ones, newest first.
  void unwind(long oldest_step, bool after_kill);
  void put_back(const std::string& kind, const Json& detail);
  void put_back_edit(const Patch& patch) const;
  void put_back_excursion(const Json& detail);
  void put_back_commit(const Json& detail);
  Patch put_back_captured(const Json& detail, const Strings& only, const Patch& originals = {}) const;
  Git repository_of(const Json& detail) const;

  const Checkout& checkout_;
  Journal& journal_;
};

/// Throws if either repository has uncommitted changes to tracked files, or is in the middle of a merge or rebase.
void require_clean(const Checkout& checkout);

}  // namespace nightfix
