// A base class stays in front, and members go on in the padding at its end.
//
// RUN: %linewise layout %s -f use --type net::Connection --cflags '-O2 -g -fstandalone-debug' \
// RUN:   | FileCheck %s
// CHECK:      The paths touch 3 of its 4 lines
// CHECK:      1 line instead of 3
// CHECK:      class Connection /* with its bases and methods */ {
// CHECK-NOT:  id;
// CHECK:      static_assert(sizeof(class Connection) == 208
struct Base {
    long id;
    char tag;
    virtual ~Base();
};

namespace net
{
class Connection : public Base
{
  public:
    long use() const;

  private:
    char early, name[100];
    int hot;
    long history[10];
    short warm;
};

long Connection::use() const
{
    return hot + warm + id;
}
} // namespace net
