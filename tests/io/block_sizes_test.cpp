#include <latko/io/block_sizes.hpp>

#include "support/checks.hpp"
#include "support/files.hpp"

namespace latko::test {
namespace {

std::vector<int> sizes_from(const std::string& text) {
  const TemporaryFolder folder;
  return read_block_sizes(folder.write("blocks", text), world());
}

TEST(BlockSizes, AreReadAsPeopleWriteThem) {
  for (const char* text : {"13,5,0", R"("13";"5";0)", "13 5\t0\n", "\uFEFF13,\r\n 05 ,\r\n+0,\r\n",
                           "# water, 2\n13 # O\r5\n\n0", "1.300000000000000000e+01\n5.0\n0.\n"})
    EXPECT_EQ(sizes_from(text), std::vector<int>({13, 5, 0})) << text;
}

TEST(BlockSizes, AreRefusedWithTheEntry) {
  EXPECT_REFUSED(sizes_from("4,1,O"), "entry 3 is 'O'");
  EXPECT_REFUSED(sizes_from("4 1.5"), "entry 2 is '1.5'");
  EXPECT_REFUSED(sizes_from("4,#N/A,1"), "entry 2 is '#N/A'");
  EXPECT_REFUSED(sizes_from("-1"), "from 0 to 16384");
  EXPECT_REFUSED(sizes_from("16385"), "from 0 to 16384");
  EXPECT_REFUSED(sizes_from("4, ,1"), "entry 2 is empty");
  EXPECT_REFUSED(sizes_from(" # none\n"), "no block sizes");
  EXPECT_REFUSED(sizes_from(std::string(1000, '1')), "too long");
  EXPECT_REFUSED(sizes_from(std::string("\xFF\xFE"
                                        "4\0",
                                        4)),
                 "not UTF-8");
}

}  // namespace
}  // namespace latko::test
