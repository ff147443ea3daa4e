// Functions of each kind that the compiler would not emit.
namespace outer
{
namespace
{
int hidden(int *p)
{
    return p[1];
}
} // namespace

template <typename Item> struct Box {
    Item item;
    Item get() const
    {
        return item;
    }
};

inline int overloaded(int *p)
{
    return p[2];
}

inline int overloaded(const long *p)
{
    return p[3] != 0;
}
} // namespace outer

int use(int *p, const outer::Box<int> &box)
{
    if (!p)
        throw 1;
    return outer::hidden(p) + box.get() + outer::overloaded(p);
}
