// Virtual calls, and exceptions with their handlers and destructors, run as they do natively.
//
// RUN: %python %S/Inputs/compare.py %linewise %t %s -O0 '-O2 -g' '-O2 --target=aarch64-linux-gnu'
#include "report.h"

struct Noisy {
    long id;
    ~Noisy()
    {
        report(id);
    }
};

struct Base {
    virtual long code() const
    {
        return 1;
    }
    long plain() const
    {
        return 5;
    }
};

struct Derived : Base {
    Noisy member{200};
    long code() const override
    {
        return 2;
    }
};

struct Unrelated {
    long value;
    Unrelated(long value) : value(value)
    {
    }
    Unrelated(const Unrelated &other) : value(other.value + 1)
    {
    }
};

[[gnu::noinline]] static long fail(long how)
{
    Noisy local{100 + how};
    switch (how) {
    case 0:
        throw 7;
    case 1:
        throw Derived();
    case 2:
        throw Base();
    case 3:
        throw Unrelated(30);
    case 4:
        throw "text";
    case 5:
        throw 2.5;
    }
    return how;
}

[[gnu::noinline]] static long catch_some(long how)
{
    try {
        return fail(how) + 1;
    } catch (int number) {
        return number;
    } catch (const Derived &) {
        try {
            throw;
        } catch (const Base &again) {
            report(again.code());
        }
        try {
            fail(0);
        } catch (int) {
            report(300);
        }
        throw;
    }
}

int main()
{
    for (long how = 0; how < 7; how++) {
        try {
            report(catch_some(opaque(how)));
        } catch (const Base &error) {
            long (Base::*method)() const = opaque(how) == 1 ? &Base::code : &Base::plain;
            report((error.*method)());
        } catch (Unrelated copy) {
            report(copy.value);
        } catch (const char *text) {
            report(text[1]);
        } catch (...) {
            report(400);
        }
    }
    return 0;
}
