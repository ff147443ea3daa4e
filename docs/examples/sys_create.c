/* A system call of a small kernel that keeps its state in fixed tables. The caller chooses the
 * descriptor and the slot in the file table, so the kernel checks both and searches for neither. */
#include <errno.h>
#include <stdint.h>

enum {
    MAX_PROCESSES = 4096,
    MAX_DESCRIPTORS = 24,
    MAX_FILES = 65536,
};

struct process {
    uint64_t state;
    uint64_t parent;
    uint64_t registers[5];
    uint64_t open_count;
    uint64_t ofile[MAX_DESCRIPTORS]; /* slots in file_tbl; 0 for a free descriptor */
};

struct file {
    uint64_t inode;
    uint64_t refcnt;
    uint64_t mode;
    uint64_t offset;
    uint64_t owner;
};

struct process proc_tbl[MAX_PROCESSES];
struct file file_tbl[MAX_FILES];

/* Opens `inode` in slot `fn` of the file table, as descriptor `fd` of process `pid`. */
int sys_create(uint64_t pid, uint64_t fd, uint64_t fn, uint64_t inode, uint64_t mode)
{
    if (pid >= MAX_PROCESSES || fd >= MAX_DESCRIPTORS || fn == 0 || fn >= MAX_FILES)
        return -EINVAL;

    struct process *process = &proc_tbl[pid];
    if (process->ofile[fd])
        return -EBUSY;

    struct file *file = &file_tbl[fn];
    if (file->refcnt)
        return -EEXIST;

    *file = (struct file){.inode = inode, .refcnt = 1, .mode = mode, .owner = pid};
    process->ofile[fd] = fn;
    process->open_count++;
    return 0;
}
