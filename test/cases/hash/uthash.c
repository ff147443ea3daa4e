/* A table of users in uthash, which chains the entries of a bucket. */
#include <uthash.h>

struct user {
    int id;
    long balance;
    UT_hash_handle hh;
};

struct user *uthash_lookup(struct user *users, int id)
{
    struct user *found;
    HASH_FIND_INT(users, &id, found);
    return found;
}

/* Adds the user, unless its id is taken. Returns the table. */
struct user *uthash_insert(struct user *users, struct user *user)
{
    struct user *found;
    HASH_FIND_INT(users, &user->id, found);
    if (!found)
        HASH_ADD_INT(users, id, user);
    return users;
}
