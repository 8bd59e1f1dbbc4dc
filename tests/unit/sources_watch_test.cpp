#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "checkout/repository_sources.hpp"

namespace nightfix {
namespace {

/// Each may fail where the ones before it have left nothing to act on. $1 is a number.
const Strings kActsOnARepository{
    "true",
    "echo $1 > a.py",
    "echo $1 > deep/er/b.py",
    "cp -p a.py kept; echo $1 > a.py; touch -r kept a.py; rm kept",
    "echo $1 > deep/partial; mv deep/partial deep/c.txt",
    "chmod +x a.py",
    "rm a.py",
    "rm a.py; mkdir a.py; echo $1 > a.py/inner.py",
    "rm -r a.py; ln -s $1 a.py",
    "echo $1 > deep/new.py",
    "rm deep/new.py",
    "mv deep/er deep/est",
    "mkdir deep/more; echo $1 > deep/more/d.py",
    "echo new.py > deep/.gitignore",
    "echo $1 > deep/.gitignore",
    "git add -A",
    "git add -A; git commit -m $1",
    "git reset --hard",
    "git update-index --assume-unchanged a.py",
    "git update-index --no-assume-unchanged a.py",
    "echo $1 > library/e.py",
    "git -C library commit -am $1",
    "git -C library reset --hard",
};

constexpr const char* kMakeRepository = R"(
  git init library && echo 0 > library/e.py && git -C library add . && git -C library commit -m Start &&
  git init . && mkdir -p deep/er && echo 0 | tee a.py deep/er/b.py deep/c.txt &&
  git submodule add ./library library && git add . && git commit -m Start)";

bool act(const fs::path& root, const std::string& script, int number) {
  const std::string prelude = "git() { command git -c user.name=A -c user.email=a@example.org \"$@\"; }; ";
  return run({.argv = {"sh", "-c", prelude + script, "sh", std::to_string(number)}, .cwd = root}).ok();
}

}  // namespace

TEST(RepositorySources, KeptUpToDateAreAsIfReadAnew) {
  for (unsigned seed = 1; seed <= 2; ++seed) {
    const TempDir folder;
    const Git repository(folder.path());
    ASSERT_TRUE(act(folder.path(), kMakeRepository, 0));
    std::mt19937 chance(seed);
    RepositorySources kept;
    std::string story;
    for (int step = 10; step < 45; ++step) {
      const std::string& script = kActsOnARepository[chance() % kActsOnARepository.size()];
      story += script + "\n";
      act(folder.path(), script, step);
      kept.refresh(repository, file_clock_now(repository.directory()));
      RepositorySources anew;
      anew.refresh(repository, file_clock_now(repository.directory()));
      ASSERT_EQ(kept.tree(), anew.tree()) << story;
      ASSERT_EQ(kept.others(), anew.others()) << story;
    }
  }
}

TEST(RepositorySources, SeeANewFileInAFolderThatWasEmpty) {
  const TempDir folder;
  const Git repository(folder.path());
  ASSERT_TRUE(act(folder.path(), "git init . && touch a.py && git add . && mkdir -p empty/too", 0));
  RepositorySources kept;
  for (const char* script : {"true", "true", "touch empty/too/b.py"}) {
    act(folder.path(), script, 0);
    kept.refresh(repository, file_clock_now(repository.directory()));
  }
  EXPECT_TRUE(kept.others().contains("empty/too/b.py"));
}

TEST(FileWatch, NamesEachChangeOnceAmongMany) {
  const TempDir folder;
  Strings paths;
  for (int number = 0; number < 5000; ++number) {
    paths.push_back(folder.path() / fmt::format("{:02}/{:04}", number / 100, number));
    write_file(paths.back(), "");
  }
  const auto after_a_tick = [&] {
    const ChangeTime first = file_clock_now(folder.path());
    while (file_clock_now(folder.path()) == first) {
    }
    return file_clock_now(folder.path());
  };
  FileWatch watch;
  watch.watch(paths, after_a_tick());
  EXPECT_EQ(watch.changes(after_a_tick()), Strings());
  write_file(paths[7], "");
  fs::remove(paths[4999]);
  EXPECT_EQ(watch.changes(after_a_tick()), (Strings{paths[7], paths[4999]}));
  EXPECT_EQ(watch.changes(after_a_tick()), Strings());
}

TEST(FileWatch, DoubtsAFileAsNewAsItsLastLook) {
  const TempDir folder;
  const std::string file = folder.path() / "file";
  write_file(file, "");
  FileWatch watch;
  watch.watch({file}, change_time(file));
  EXPECT_EQ(watch.changes(change_time(file)), Strings{file});
}

}  // namespace nightfix
