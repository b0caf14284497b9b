#include "platform/threads/idle_list.h"

#include <gtest/gtest.h>

#include <memory>
#include <set>
#include <vector>

namespace paddle::platform {
namespace {

TEST(IdleList, MakesAnObjectOnlyWhenAllAreLent) {
  IdleList<int> list;
  {
    const auto first = list.Borrow(1);
    const auto second = list.Borrow(2);
    EXPECT_EQ(*second, 2);
  }
  const auto a = list.Borrow(3);
  const auto b = list.Borrow(3);
  EXPECT_EQ((std::set{*a, *b}), (std::set{1, 2}));
  EXPECT_EQ(*list.Borrow(3), 3);
}

TEST(IdleList, DestroysWhatItHasNoRoomForAndTheRestWithItself) {
  const auto token = std::make_shared<int>();
  {
    IdleList<std::shared_ptr<int>> list;
    std::vector<decltype(list.Borrow(token))> loans(200);
    for (auto& loan : loans) loan = list.Borrow(token);
    loans.clear();
    EXPECT_GT(token.use_count(), 1);
    EXPECT_LT(token.use_count(), 200);
  }
  EXPECT_EQ(token.use_count(), 1);
}

}  // namespace
}  // namespace paddle::platform
